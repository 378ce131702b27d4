import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

test('Review asks about what is unclear, says what a limit comes to, and keeps what was typed @chromium', async ({
  rig,
  launch,
}) => {
  const results = '| Test | Expected | Measured |\n|-|-|-|\n| Rail | 3.3 V | 3.31 V |\n\n'
  await rig.edit('outputs/REPORT.md', '## Safe shutdown', `${results}## Safe shutdown`)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Review')
  await page.getByText('Limits, expiry and other terms').click()
  const [limit, foreseen] = [
    page.getByLabel('Narrow voltage'),
    page.getByRole('status', { name: 'What these terms come to' }),
  ]
  await limit.fill('5')
  await expect(foreseen).toContainText('Write "at most 5 V"')
  await limit.fill('at least 11,5')
  await expect(foreseen).toContainText(
    /narrowed to 11.5 V to 12 V.*rollback procedure will be refused: 0 V is outside/s,
  )
  await ui.button('Not a step').click()
  await expect(ui.region('Are these steps?')).toBeHidden()

  await rig.edit('outputs/REPORT.md', 'Close the guard.', 'Run `python guard.py`.')
  await ui.button('Show the new candidate').click()
  await expect(ui.region('Approval')).toContainText('It adds leases')
  await expect(page.getByRole('checkbox', { name: /^leases/ })).not.toBeChecked()
  await ui.approve()
  await expect(ui.region('Approval')).toContainText('psu.voltage: 11.5 V to 12 V')

  await ui.go('Procedure')
  await ui.region('Passed over').getByRole('button', { name: 'Take it in' }).click()
  await expect(ui.region('Start')).toContainText('6 steps')
  await ui.button('This is not a step').click()
  await expect(ui.region('Passed over')).toContainText('Connect the leads')
})

test('an ending that was edited after approval is shown as it will run @chromium', async ({ rig, launch }) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await rig.edit('outputs/REPORT.md', /to: 0 A(.*)to: 0 V/s, 'to: 2 A$1to: 9 V')
  await expect(ui.approval).not.toHaveText('Approval Approved')
  await ui.button('Shutdown').click()
  await expect(page.getByRole('dialog')).toContainText(/as it was approved.*to: 0 A/s)
  await page.keyboard.press('Escape')

  await ui.go('Procedure')
  await ui.button('Rollback').click()
  await ui.button('Start rollback').click()
  await expect(page.getByRole('dialog')).toContainText('to: 0 V')
  await ui.button('Confirm rollback').click()
  await expect.poll(() => rig.received).toContain('VOLT 0')
  expect(rig.received).not.toContain('VOLT 9')
})

test('a refusal after a crash leads to Reconcile @chromium', async ({ rig, launch }) => {
  const first = await launch(rig.root)
  await operate(first.page).powerUp()
  await expect(operate(first.page).region('Step 4 of 5')).toBeVisible()
  first.host.child.kill('SIGKILL')
  await expect(operate(first.page).alert('No contact with Benchgate')).toBeVisible()
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.start()
  await ui.alert('Refused by the gate').getByRole('button', { name: 'Go to Reconcile' }).click()
  await expect(page.getByRole('dialog')).toContainText('Reconcile the bench')
})
