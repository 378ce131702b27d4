import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

const STEPS = /1\. Connect[\s\S]*## Safe shutdown/

const SOAK = `1. Cycle the board (REQ-001).

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { set: psu.output, to: on }
   - repeat: 5000
     each:
       - { measure: psu.rail, as: rail, expect: 3.3 V ± 2 % }
       - { measure: psu.input, as: iin }
       - { wait: 10 ms }
   \`\`\`

## Safe shutdown`

test('a long run shows where it is, pauses between cycles, and names the one that fails @chromium', async ({
  rig,
  launch,
}, info) => {
  await rig.edit('outputs/REPORT.md', STEPS, SOAK)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.start()
  const progress = page.getByRole('group', { name: 'Progress' })
  await expect(progress).toContainText(/cycle \d\d+ of 5000\s*About \d+ (s|min) left.*rail\s*3.301 V/s)

  await ui.button('Pause').click()
  await expect(page.getByText('Paused.')).toBeVisible()
  const cycles = rig.received.filter((line) => line === 'RAIL?').length
  await expect(progress).toContainText(`cycle ${cycles} of 5000`)
  await page.screenshot({ path: info.outputPath('paused.png') })
  expect(rig.supply.on).toBe(true)

  rig.supply.rail = '3.1'
  await ui.button('Continue').click()
  await expect(ui.region('Result')).toContainText(`rail at cycle ${cycles + 1}: 3.1 V, FAIL.`)
  await expect(page.getByRole('img', { name: 'Chart of rail against cycle' })).toBeVisible()
})

const ANSWERS = `1. Check the fan.

2. Note the input current, and the rail with the supply on and off.

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { measure: psu.input, samples: 3 }
   - { sweep: psu.output, values: [on, off], each: [{ measure: psu.rail }] }
   - { sweep: psu.load, from: 1 mA, to: 1 A, per_decade: 2, each: [{ measure: psu.input }] }
   \`\`\`

3. Type the temperature, which should be 20 to 60 °C.

## Safe shutdown`

test('an empty field passes nothing, and what was typed or left out is kept as that @chromium', async ({
  rig,
  launch,
}, info) => {
  await rig.edit('outputs/REPORT.md', STEPS, ANSWERS)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.start()
  await ui.button('Not applicable…').click()
  await page.getByRole('textbox', { name: 'Why does this step not apply?' }).fill('No fan on this variant.')
  await ui.button('Mark as not applicable').click()

  const field = page.getByRole('textbox', { name: 'Your reading' })
  await expect(ui.button('Failed')).toBeEnabled()
  await field.press('Enter')
  await expect(ui.alert('Type the reading first.')).toBeVisible()
  await page.screenshot({ path: info.outputPath('empty.png') })

  await field.fill('58.7')
  await page.getByText('Add a note or photo').click()
  await page.getByLabel('Photos').setInputFiles({ name: 'r4.png', mimeType: 'image/png', buffer: Buffer.from('text') })
  await ui.button('Failed').click()
  await expect(ui.alert('r4.png is not a PNG, JPEG or WebP image.')).toBeVisible()
  await page.getByLabel('Photos').setInputFiles([])
  await ui.button('Failed').click()

  await expect(ui.verdict).toHaveText('FAIL')
  await expect(ui.region('Step 3 of 3')).toContainText('58.7')
  await expect(ui.region('Step 1 of 3')).toContainText(/not applicable.*No fan on this variant/s)
  await expect(ui.region('Step 2 of 3')).toContainText('recorded')
  for (const step of ['Step 1 of 3', 'Step 2 of 3']) await expect(ui.region(step)).not.toContainText('PASS')
  await page.getByRole('img', { name: 'against psu.load' }).scrollIntoViewIfNeeded()
  await page.screenshot({ path: info.outputPath('result.png') })
})
