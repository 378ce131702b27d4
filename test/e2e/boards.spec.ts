import { inspect } from './support/axe'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'
import { withAgent } from './support/scripted'

const UNITS = `units:
  - { id: parser, title: Parse the replies, task: Parse each reply. }
  - { id: limits, title: Check the limits, task: Refuse what is outside them. }
  - { id: driver, title: Drive the supply, task: Join the two., needs: [parser, limits] }
  - { id: manual, title: Write the manual, task: Describe the driver., needs: [driver] }
`

const agent = ({ role, append, write, claim, hang }) => {
  const { BENCHGATE_UNIT: unit, BENCHGATE_VARIANT: variant } = process.env
  if (variant) return (write('driver.py', `TRIES = ${variant}\n`), console.log(`It retries ${variant} times.`))
  if (unit === 'driver') return hang()
  return role === 'implement' ? append('driver.py', `# ${unit}\n`) : claim()
}

test('variants are shown side by side, and the graph of units is drawn as it is worked @chromium', async ({
  rig,
  launch,
}) => {
  await rig.write('WORK_UNITS.yaml', UNITS)
  await withAgent(rig, agent, 'count: 2\ngates: { test: grep -v 2 driver.py }\n')
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Loop')
  await page.getByRole('combobox', { name: 'Pattern' }).selectOption('infinite')
  await ui.button('Start').click()
  await ui.button('Commit them and start').click()
  await expect(ui.region('Variant 1')).toContainText(/Passes its gates[^]*It retries 1 times/)
  await expect(ui.region('Variant 2')).toContainText('Does not pass')
  await ui.button('Start again…').waitFor()

  await inspect(page, 'Variants')
  await ui.button('Start again…').click()
  await page.getByRole('combobox', { name: 'Pattern' }).selectOption('ralphinho')
  await ui.button('Start').click()
  await expect(ui.button('Drive the supply implement')).toBeVisible({ timeout: 90_000 })
  await expect(ui.button('Write the manual Waiting')).toBeVisible()
  await ui.button(/Landed, pass 2/).click()
  await expect(ui.region('Unit')).toContainText('It conflicts with what has landed since')
  await inspect(page, 'Units')
})
