import { expect } from './support/launch'
import { operate } from './support/operator'
import { SAFE_LIST, test } from './support/rig'

const QUESTIONS = `1. Look the board over.

2. Check the lamp and the probe.

   \`\`\`bench
   - { ask: "Is the lamp lit?", expect: yes }
   - { ask: Probe voltage, unit: V, expect: 3 V to 3.6 V, on_fail: continue }
   \`\`\`

3. Weigh the board.

## Safe shutdown`

test('each kind of prompt is answered, and every attempt, note and photo is kept @chromium', async ({
  rig,
  launch,
}) => {
  await rig.edit('outputs/REPORT.md', /1\. Connect[\s\S]*## Safe shutdown/, QUESTIONS)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.start()

  await page.getByText('Add a note or photo').click()
  await page.getByRole('textbox', { name: 'Note' }).fill('A scratch by R4.')
  await page
    .getByLabel('Photos')
    .setInputFiles({ name: 'r4.png', mimeType: 'image/png', buffer: await page.screenshot() })
  await ui.button(/Weigh the board/).click()
  await ui.button('Back to the step that is waiting for you').click()
  await ui.done('Step 1 of 3')

  const probe = page.getByRole('textbox', { name: 'Probe voltage' })
  await ui.button('Yes').click()
  await probe.fill('3,300')
  await expect(ui.region('Step 2 of 3').getByRole('status')).toContainText('could mean 3.300 or 3300')
  await probe.fill('2900 mV')
  await ui.button('Record as failed').click()
  await ui.button('Try the step again').click()
  await ui.button('Yes').click()
  await probe.fill('3.3')
  await ui.button('Record reading').click()

  await ui.region('Step 3 of 3').getByRole('button', { name: 'Skip' }).click()
  await page.getByRole('textbox', { name: 'Why' }).fill('No scales here.')
  await ui.button('Skip this step').click()
  await ui.done('Shutdown step 2 of 2')

  await expect(ui.verdict).toHaveText('INCONCLUSIVE')
  await expect(ui.region('Step 3 of 3')).toContainText('No scales here.')
  await expect(ui.region('Step 2 of 3')).toContainText(/Attempt 1:\s*FAIL/)
  await expect(ui.region('Step 1 of 3')).toContainText('A scratch by R4.')
  await ui.button(/\.png$/).click()
  await expect(page.getByRole('dialog').getByRole('img', { name: '.png' })).toHaveJSProperty('naturalWidth', 1366)
})

test('a narrowed limit refuses the run, and a revoked approval rolls back on one confirmation @chromium', async ({
  rig,
  launch,
}) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Review')
  await page.getByText('Limits, expiry and other terms').click()
  await page.getByRole('textbox', { name: 'Narrow voltage' }).fill('0 V to 5 V')
  await ui.approve()
  await ui.start()
  await expect(ui.alert('Refused by the gate')).toContainText('0 V to 5 V')

  await ui.button('Go to Review').click()
  await ui.button('Revoke').click()
  await expect(ui.approval).toContainText('Revoked')
  await ui.go('Procedure')
  await ui.button('Rollback').click()
  await ui.button('Start rollback').click()
  expect(rig.received).toEqual([])
  await ui.button('Confirm rollback').click()
  await ui.done('Shutdown step 2 of 2')
  await expect(ui.verdict).toHaveText('PASS')
  expect(rig.received).toEqual(['*IDN?', 'VOLT 0', 'LOAD 0', ...SAFE_LIST])
})
