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
  await expect(before.approval).toHaveText('Approval Not known')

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
  await ui.button('Not now').click()

  await ui.go('Overview')
  await ui.button('Resume the last run').click()
  await expect(page.getByRole('list', { name: 'Set-up' })).toContainText('Step 3: Set psu.voltage to 12 V')
  await ui.button('Resume from this step').click()
  await expect(ui.region('Step 4 of 5').getByRole('textbox', { name: '3.2 to 3.4 V' })).toBeVisible()
  expect(rig.received).toEqual(POWER_UP)
})

test('a validation on a bench that is UNCONFIRMED asks once @chromium', async ({ rig, launch }) => {
  rig.supply.stuck = true
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.powerUp()
  await expect(ui.region('Step 4 of 5')).toBeVisible()
  await ui.button('Stop').click()
  await ui.button('Back to the procedures').click()
  rig.received.length = 0

  await ui.button('Start validation').click()
  await expect(page.getByRole('dialog')).toContainText('Switch psu off by hand')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(rig.received).toEqual([])
  await ui.button('Start validation').click()
  await ui.button('Start anyway').click()
  await expect(ui.region('Step 1 of 5')).toBeVisible()
  await expect(ui.alert('UNCONFIRMED')).toBeVisible()
})

test('after a crash and Stop, the strip and the banner give one state @chromium', async ({ rig, launch }) => {
  await rig.edit('bench.yaml', '    limits', '    guardian: false\n    limits')
  const first = await launch(rig.root)
  await operate(first.page).powerUp()
  await expect(operate(first.page).region('Step 4 of 5')).toBeVisible()
  first.host.child.kill('SIGKILL')

  const { page } = await launch(rig.root)
  const ui = operate(page)
  await expect(ui.bench).toContainText('UNKNOWN')
  await expect(ui.alert('UNKNOWN')).toBeVisible()
  await ui.button('Stop').click()
  await expect(ui.bench).toContainText('SAFE')
  await expect(ui.alert('interrupted')).toContainText('The bench is SAFE')
  await expect(page.getByText('UNKNOWN')).toHaveCount(0)
  expect(rig.supply.on).toBe(false)
})

test('a limit in Live is saved as a trip, approved, watched in a prompt, and recorded @chromium', async ({
  rig,
  launch,
}) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.go('Live')
  await ui.button('Watch').click()
  await ui.button('Start watching').click()
  await ui.button('Limit of rail: none').click()
  await page.getByRole('textbox', { name: 'Limit', exact: true }).fill('at most 3.6 V')
  await ui.button('Save as a trip').click()
  await expect(ui.region('Changes')).toContainText('watch: psu.rail')
  await ui.button('Devices').click()
  await expect(ui.region('Trips').getByRole('row', { name: 'psu.rail' })).toContainText('at most 3.6 V')
  await ui.button(/^Renew for/).click()
  await expect(ui.approval).toHaveText('Approval Approved')

  await ui.start()
  await ui.done('Step 1 of 5')
  await ui.done('Step 2 of 5')
  await expect(ui.region('Step 4 of 5')).toBeVisible()
  await expect(page.getByRole('group', { name: 'Trip on psu.rail' })).toContainText(/watching.*3\.301 V/s)
  rig.supply.rail = '5.2'
  await expect(ui.alert('TRIPPED')).toContainText('psu.rail read 5.2 V')
  await expect(ui.bench).toContainText('SAFE')
  await expect(ui.verdict).not.toHaveText('PASS')
  expect([rig.supply.on, await rig.read('records/RECORDS.md')]).toEqual([false, expect.stringContaining('read 5.2 V')])
})
