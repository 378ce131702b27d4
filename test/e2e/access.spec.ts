import { inspect } from './support/axe'
import { expect, test } from './support/launch'
import { operate } from './support/operator'

const VIEWS = ['Overview', 'Review', 'Procedure', 'Lots', 'Live', 'Evidence', 'Loop', 'Ledger']

test('a newcomer finishes the demo by keyboard alone, and axe finds nothing serious in either theme @chromium', async ({
  launch,
}) => {
  test.slow()
  const { page } = await launch('demo')
  const ui = operate(page)

  /** Tabs to a control, which fails if the keyboard cannot reach it, and presses Enter. */
  async function press(control, key = 'Enter') {
    await expect(control).toBeEnabled()
    const target = await control.elementHandle()
    for (let tabs = 0; !(await target.evaluate((element) => element === document.activeElement)); tabs++) {
      expect(tabs).toBeLessThan(120)
      await page.keyboard.press('Tab')
    }
    if (key) await page.keyboard.press(key)
  }
  const go = (name) => press(page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }))

  await press(ui.button('Review the candidate'))
  await expect(ui.region('Approval').getByRole('listitem').first()).toContainText('Known: On paper')
  await inspect(page, 'The approval form')
  await press(ui.button(/^Approve [0-9a-f]{12}$/))
  await press(page.getByRole('textbox', { name: 'Your name' }), '')
  await inspect(page, 'A dialog')
  await page.keyboard.type('Operator\n')
  await expect(ui.approval).toHaveText('Approval Approved')
  await go('Procedure')
  await press(ui.button('Start validation'))
  const done = (step) => press(ui.region(step).getByRole('button', { name: 'Done' }))
  await inspect(page, 'A manual step')
  await done('Step 1 of 5')
  await press(page.getByRole('textbox', { name: '20 to 60 °C' }), '')
  await page.keyboard.type('35')
  await done('Step 5 of 5')
  await expect(ui.verdict).toHaveText('PASS in simulation')
  for (const view of VIEWS) {
    await go(view)
    await inspect(page, view)
  }
})
