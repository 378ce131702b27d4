import { expect } from './support/launch'
import { operate } from './support/operator'
import { POWER_UP, SAFE_LIST, test } from './support/rig'

test('Stop, pressed over a dialog during a prompt, makes the bench safe once', async ({ rig, launch }) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.powerUp()
  await ui.region('Step 4 of 5').getByRole('button', { name: 'REPORT.md' }).click()
  await expect(page.getByRole('dialog').getByRole('mark')).toContainText('Probe the test point')

  await ui.button('Stop').dblclick()
  await expect(ui.bench).toContainText('SAFE')
  await page.keyboard.press('Escape')
  await expect(ui.verdict).toHaveText('INCONCLUSIVE')
  expect(rig.received).toEqual([...POWER_UP, ...SAFE_LIST])
})

test('an output that stays on after the Stop key is UNCONFIRMED until the operator says otherwise @electron', async ({
  rig,
  launch,
}) => {
  rig.supply.stuck = true
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.powerUp()
  await page.getByRole('textbox', { name: '3.2 to 3.4 V' }).press('F9')

  await expect(ui.alert('UNCONFIRMED')).toContainText('Switch psu off by hand')
  await ui.go('Ledger')
  await ui.button('I have made it safe').click()
  await expect(ui.bench).toContainText(/SAFE\s*as stated/)
  expect(rig.received).toEqual([...POWER_UP, ...SAFE_LIST])
})

test('closing the window during a prompt makes the bench safe once @electron', async ({ rig, launch }) => {
  const { page, closeWindow } = await launch(rig.root)
  const ui = operate(page)
  await ui.powerUp()
  await expect(ui.region('Step 4 of 5')).toBeVisible()
  await closeWindow()
  expect(rig.received).toEqual([...POWER_UP, ...SAFE_LIST])
})

test('after a crash the console stops vouching, and the next one reconciles and resumes @chromium', async ({
  rig,
  launch,
}) => {
  const first = await launch(rig.root)
  const before = operate(first.page)
  await before.powerUp()
  await expect(before.region('Step 4 of 5').getByRole('button', { name: 'Done' })).toBeEnabled()
  first.host.child.kill('SIGKILL')
  await expect(before.alert('No contact with Benchgate')).toBeVisible()
  await expect(before.bench).toHaveText('Bench NO CONTACT')
  await expect(before.grant).toHaveText('Grant Not known')

  const { page } = await launch(rig.root)
  const ui = operate(page)
  await expect(ui.bench).toContainText('SAFE')
  await expect(ui.alert('its guardian took over')).toBeVisible()
  await ui.button('Reconcile').click()
  await expect(page.getByRole('dialog')).toContainText('Probe the test point')
  await expect(page.getByRole('dialog')).toContainText('Benchgate died, and the guardian took over')
  expect(rig.received.splice(0)).toEqual([...POWER_UP, '*IDN?', ...SAFE_LIST])

  await page.getByRole('textbox', { name: 'What did you find?' }).fill('The output is off.')
  await page.getByRole('radio', { name: 'Yes' }).check()
  await ui.button('Record what I found').click()
  await page.getByRole('combobox', { name: 'Resume from' }).selectOption({ index: 2 })
  await ui.button('Resume from this step').click()
  await expect(page.getByRole('textbox', { name: '3.2 to 3.4 V' })).toBeVisible()
  expect(rig.received).toEqual(POWER_UP)
})
