import { expect } from './support/launch'
import { operate } from './support/operator'
import { POWER_UP, test } from './support/rig'

test('outside edits appear live, and a change of code shows its diff and renews in one click @chromium', async ({
  rig,
  launch,
}) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await expect(ui.requirement('REQ-001')).toContainText('Rail in its band')
  await rig.edit('STATE.md', 'Rail in its band', 'Rail within two percent')
  await expect(ui.requirement('REQ-001')).toContainText('Rail within two percent')

  await ui.go('Review')
  await expect(ui.button(/^Approve /)).toBeEnabled()
  await rig.write('driver.py', 'RETRIES = 2\n')
  await expect(ui.alert('changed while you were reviewing')).toBeVisible()
  await expect(ui.button(/^Approve /)).toBeDisabled()
  await ui.button('Show the new candidate').click()
  await ui.approve()

  await rig.write('driver.py', 'RETRIES = 3\n')
  await expect(ui.approval).toContainText('Candidate changed')
  const diff = page.getByRole('table', { name: 'Changes to driver.py' })
  await expect(diff.getByRole('row')).toHaveText([/−\s*RETRIES = 2/, /\+\s*RETRIES = 3/])
  await ui.button(/^Renew /).click()
  await expect(ui.approval).toHaveText('Approval Approved')

  await rig.edit('bench.yaml', '0 V to 12 V', '0 V to twelve')
  await expect(ui.alert('bench.yaml:6')).toBeVisible()
  expect(rig.received).toEqual([])
})

test('markup from Markdown and from a device stays text', async ({ rig, launch }) => {
  const markup = '<img src=x onerror="document.title=1">'
  const links = '[site](http://127.0.0.1:1/a) ![plot](http://127.0.0.1:1/b.png) [up](../outside.md) [code](driver.py)'
  await rig.edit(
    'STATE.md',
    'Approve the candidate.',
    `Look: ${markup} <!-- unseen --> ${links}\n\n<script>document.title=1</script>`,
  )
  rig.supply.rail = markup
  const { page } = await launch(rig.root)
  const ui = operate(page)

  const request = ui.region('Human action required')
  await expect(request).toContainText(markup)
  await expect(request).toContainText('<script>document.title=1</script>')
  await expect(request).toContainText('site (http://127.0.0.1:1/a)')
  await expect(request).not.toContainText('unseen')
  await expect(request.getByRole('button')).toHaveText([/STATE\.md/, 'code'])
  await expect(page.locator('main').locator('img, script, a')).toHaveCount(0)
  await ui.button('code').click()
  await expect(page.getByRole('dialog', { name: 'driver.py' })).toContainText('RETRIES = 1')
  await page.keyboard.press('Escape')

  await ui.powerUp()
  await expect(ui.verdict).toHaveText('INCONCLUSIVE')
  await expect(page.getByRole('group', { name: 'Reading rail' })).toContainText(markup)
  await expect(page.locator('main').locator('img, script, a')).toHaveCount(0)
  await expect(page).toHaveTitle(/Benchgate$/)
})

test('a double click or a held key confirms one step only @chromium', async ({ rig, launch }) => {
  await rig.edit('outputs/REPORT.md', /\n\n {3}\*\*Warning.*/, '')
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.start()

  // The second click comes only once the next step's button is ready, in the same place.
  await ui.done('Step 1 of 5')
  await expect(ui.region('Step 2 of 5').getByRole('button', { name: 'Done' })).toBeEnabled()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  await page.waitForTimeout(500)
  await expect(ui.region('Step 2 of 5').getByRole('button', { name: 'Done' })).toBeFocused()
  expect(rig.received).not.toContain('OUTP ON')

  await page.keyboard.down('Enter')
  await expect(ui.region('Step 4 of 5').getByRole('button', { name: 'Done' })).toBeEnabled()
  await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')
  await page.waitForTimeout(500)
  await expect(page.getByRole('textbox', { name: '3.2 to 3.4 V' })).toBeFocused()
  expect(rig.received).toEqual(POWER_UP)
})
