import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'
import { withAgent } from './support/scripted'

const agent = async ({ role, iteration, write, tool, hang, claim }) => {
  if (iteration === 3) return (console.log('At the bench'), hang())
  if (role !== 'implement') return role === 'confirm' && claim()
  console.log('Reading <b>driver.py</b>, and raising the retries.')
  write('test_driver.py', `def test_retries():\n    ${iteration === 1 ? 'assert RETRIES == 3' : 'pass'}\n`)
  write('driver.py', `RETRIES = ${iteration + 1}\n`)
  if (iteration === 2) await tool('request_approval', { reason: 'To power the board at 12 V, and measure its rail.' })
  claim()
}

test('the loop is started, waits at the review, goes on after approval, is steered and stopped @chromium', async ({
  rig,
  launch,
}) => {
  await withAgent(rig, agent, 'gates: { test: grep 3 driver.py || (echo Too few retries; false) }\n')
  const { page, app, home } = await launch(rig.root)
  const ui = operate(page)
  const told = async () => (app ? app.evaluate(() => globalThis.told) : page.evaluate(() => globalThis.told))
  // Neither a test's display nor a headless browser has a notification server.
  await app?.evaluate(({ Notification, BrowserWindow }) => {
    globalThis.told = []
    BrowserWindow.getAllWindows()[0].isFocused = () => false
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      globalThis.told.push(this.title)
    }
  })
  await page.evaluate(() => {
    globalThis.told = []
    document.hasFocus = () => false
    window.Notification = Object.assign(
      function (title) {
        globalThis.told.push(title)
      },
      { permission: 'granted' },
    )
  })

  await ui.button('Go to the loop').click()
  await expect(ui.region('What will happen')).toContainText('grep 3 driver.py')
  const field = (name: string) => page.getByRole('textbox', { name })
  await field('Iterations').fill('many')
  await ui.button('Start').click()
  await expect(ui.alert('Iterations: "many" is not a whole number')).toBeVisible()
  await field('Iterations').fill('7')
  await ui.button('Start').click()
  await expect(ui.alert('uncommitted changes')).toBeVisible()
  await ui.button('Commit them and start').click()
  await expect(page.getByRole('heading', { name: 'Loop: Waiting for you' })).toBeVisible()
  await expect(page.getByRole('note').first()).toContainText('To power the board')
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('Reading <b>driver.py</b>')
  await expect.poll(told).toEqual(['An agent asks for approval', 'Loop: Waiting for you'])

  await ui.button(/^1\. Make this code check pass: test/).click()
  await ui.button('Code checks (1)').click()
  await expect(ui.region('Iteration 1')).toContainText('Too few retries')
  await ui.button(/^Changes/).click()
  await ui.region('Iteration 1').getByText('driver.py', { exact: true }).click()
  await expect(page.getByRole('table', { name: 'Changes to driver.py' })).toContainText('RETRIES = 2')

  await expect(ui.region('Weakened code checks')).toContainText('Emptied: test_retries')

  await ui.go('Overview')
  await expect(page.getByRole('main').getByRole('note').first()).toContainText(/The loop waits for you[^]*approve/i)
  await ui.go('Review')
  await expect(ui.alert('An agent asks for approval')).toContainText('To power the board')
  await ui.region('Weakened code checks').getByText('test_driver.py').click()
  await expect(ui.region('Weakened code checks')).toContainText('assert RETRIES == 3')
  await page.getByRole('checkbox', { name: /^agents/ }).check()
  await ui.approve()
  await ui.go('Loop')
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('At the bench')
  await expect(page.getByRole('alert')).toHaveCount(0)
  await page.getByRole('textbox', { name: 'Steering' }).fill('Measure the rail first.')
  await ui.button('Milestones').click()
  await ui.button('New milestone…').click()
  await field('Contract').fill('Half a contract')
  await page.keyboard.press('Escape')
  await ui.button('Back to the loop').click()

  await ui.button(/^Workspace:/).click()
  await expect(ui.button('Open a folder')).toBeDisabled()
  await ui.button('Set up a project').click()
  await field('Folder path').fill('~/doser')
  await ui.button('Next').click()
  await page.getByRole('textbox', { name: /want to build/ }).fill('Dose water')
  for (const question of [1, 2, 3, 4]) {
    await page.getByText(`Question ${question} of 4`).waitFor()
    await ui.button(/^(Next|Leave it unknown)$/).click()
  }
  await ui.button('Set up').click()
  await expect(ui.alert('set up, but not opened')).toContainText('The loop is running.')
  expect(existsSync(path.join(home, 'doser', 'PROJECT.md'))).toBe(true)
  await ui.button('Done').click()

  await ui.go('Overview')
  await ui.go('Loop')
  await ui.button('Steer').click()
  await expect(page.getByText('Recorded as H002')).toBeVisible()
  await ui.button('Pause').click()
  await expect(page.getByRole('heading', { name: 'Loop: Pausing' })).toBeVisible()
  await ui.button('Stop the loop').click()
  await expect(page.getByRole('heading', { name: 'Loop: Stopped' })).toBeVisible()
  expect([rig.received, await rig.read('records/HUMAN_INPUTS.md')]).toEqual([
    [],
    expect.stringContaining('Measure the rail first.'),
  ])

  await field('Steering').fill('Half a thought')
  const contractIn = async (project: string) => {
    await ui.button(/^Workspace:/).click()
    await page.getByRole('dialog').getByText(project, { exact: true }).click()
    await ui.region('Next').waitFor()
    await ui.go('Loop')
    await ui.button('Milestones').click()
    await ui.button('New milestone…').click()
    return field('Contract')
  }
  await expect(await contractIn('doser')).toHaveValue(/milestone_contract/)
  await page.keyboard.press('Escape')
  await expect(await contractIn(path.basename(rig.root))).toHaveValue('Half a contract')
  await page.keyboard.press('Escape')
  await ui.button('Back to the loop').click()
  await expect(field('Steering')).toHaveValue('Half a thought')
  await ui.button('Start again…').click()
  await expect(field('Iterations')).toHaveValue('7')
})
