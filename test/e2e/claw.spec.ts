import { execFileSync } from 'node:child_process'
import { inspect } from './support/axe'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

test(
  'the prompt drives the continuous loop, and the board shows each branch',
  { tag: '@chromium' },
  async ({ rig, launch }) => {
    await rig.edit('STATE.md', 'AWAITING_HUMAN_REVIEW', 'SOFTWARE_DEVELOPMENT')
    await rig.write(
      'agent.cjs',
      "require('fs').writeFileSync('driver.py', `RETRIES = 1${process.env.BENCHGATE_ITERATION}\\n`); console.log('Raised <b>RETRIES</b>.')",
    )
    await rig.write(
      'check.cjs',
      "if (!require('fs').readFileSync('driver.py', 'utf8').includes('= 12')) { console.log('Wrong retries'); process.exit(1) }",
    )
    await rig.write('loop.yaml', 'agent_command: node agent.cjs\ncleanup: false\ngates: { test: node check.cjs }\n')
    execFileSync('git', ['init', '--quiet', '--initial-branch=main'], {
      cwd: rig.root,
      env: { PATH: process.env.PATH },
    })
    const { page } = await launch(rig.root)
    const ui = operate(page)
    await ui.button('Go to the loop').click()
    await page.getByRole('combobox', { name: 'Pattern' }).selectOption('nanoclaw')
    await page.getByRole('combobox', { name: 'Inner loop' }).selectOption('continuous')
    await page.getByRole('textbox', { name: 'Repairs' }).fill('1')
    await ui.button('Start').click()
    await ui.button('Commit them and start').click()

    const history = page.getByRole('log', { name: 'History' })
    await ui.button('status').click()
    await expect(history).toContainText('Iterations: 0 of 5')
    await page.getByRole('textbox', { name: 'Command' }).fill('next 2')
    await ui.go('Overview')
    await expect(ui.region('Next')).toContainText('The loop is at its prompt')
    await ui.go('Loop')
    await ui.button('Send').click()
    await expect(history).toContainText('Repairs tried: 1')
    await expect(history).toContainText('Raised <b>RETRIES</b>.')

    await inspect(page, 'The prompt')
    await ui.button('Pull requests').click()
    await expect(ui.region('Pull requests').getByRole('row')).toContainText(['Work', 'Not merged', 'Merged'])
    await inspect(page, 'Pull requests')
    await ui.button('Iteration 1').click()
    await expect(ui.region('Iteration 1')).toContainText('Raised')
    await ui.button('Prompt').click()
    await ui.button('exit').click()
    await expect(page.getByRole('heading', { name: 'Loop: Blocked' })).toBeVisible()
  },
)
