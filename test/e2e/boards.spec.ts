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
  if (unit === 'driver') return (write('half.py', ''), console.log('Half done'), hang())
  return role === 'implement' ? append('driver.py', `# ${unit}\n`) : claim()
}

test('variants are shown side by side, the graph of units is drawn as it is worked, and both outlast a kill @chromium', async ({
  rig,
  launch,
}) => {
  await rig.write('WORK_UNITS.yaml', UNITS)
  await withAgent(rig, agent, 'count: 2\ngates: { test: grep -v 2 driver.py }\n')
  const { page, host } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Loop')
  await page.getByRole('combobox', { name: 'Pattern' }).selectOption('infinite')
  await ui.button('Start').click()
  await ui.button('Commit them and start').click()
  await expect(ui.region('Variant 1')).toContainText(/Passes its code checks[^]*It retries 1 times/)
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
  await ui.button('Drive the supply implement').click()
  await ui.button('Transcript and changes').click()
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('Half done')

  host.child.kill('SIGKILL')
  await host.exited
  const { page: later } = await launch(rig.root)
  const again = operate(later)
  await expect(later.getByText('The loop was interrupted.')).toBeVisible()
  await expect(again.region('Next')).toContainText('Resume the loop')
  await again.button('Go to the loop').click()
  await again.button('Iterations').click()
  await expect(later.getByRole('log', { name: 'Transcript' })).toContainText('Half done')
  await again.button('Changes (1)').click()
  await expect(later.getByText('half.py')).toBeVisible()

  await again.button('Past runs').click()
  await later.getByRole('row', { name: 'infinite' }).getByRole('button').click()
  await again.region('Variant 2').getByRole('button').click()
  await expect(later.getByRole('log', { name: 'Transcript' })).toContainText('It retries 2 times')
  await again.button('Back to the past runs').click()
  await again.button('Back to the loop').click()

  await again.button('Resume…').click()
  await expect(later.getByRole('combobox', { name: 'Pattern' })).toHaveValue('ralphinho')
  await expect(again.button('Resume')).toBeVisible()
  await later.getByRole('combobox', { name: 'Pattern' }).selectOption('sequential')
  await expect(later.getByText('The interrupted ralphinho run is not resumed.')).toBeVisible()
})
