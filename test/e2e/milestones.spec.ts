import { execFileSync } from 'node:child_process'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { BUILT, CONTRACT, DESIGN, evaluation } from '../milestones/papers'
import { inspect } from './support/axe'
import { expect, test } from './support/launch'
import { operate } from './support/operator'

const FILES = {
  'PROJECT.md': '# Answer\n\n## Objective\n\nFind the answer.\n',
  'loop.yaml': 'agent_command: node agent.cjs\ngates:\n  test: [node, check.cjs]\n',
  'answer.txt': '41',
  'check.cjs': "process.exit(require('fs').readFileSync('answer.txt', 'utf8') === '42' ? 0 : 1)",
  'agent.cjs': `const { writeFileSync } = require('fs')
    writeFileSync('answer.txt', '42')
    writeFileSync(process.env.BENCHGATE_REPORT, ${JSON.stringify({ orchestrator: CONTRACT, implementer: BUILT, evaluator: evaluation() })}[process.env.BENCHGATE_ROLE])`,
}

let root: string
test.beforeAll(async () => void (root = await mkdtemp(path.join(tmpdir(), 'benchgate-answer-'))))
test.afterAll(() => rm(root, { recursive: true, force: true, maxRetries: 5 }))

test(
  'a milestone is begun by hand, escalated, answered, and finished by an agent',
  { tag: '@chromium' },
  async ({ launch }) => {
    for (const [name, text] of Object.entries(FILES)) await writeFile(path.join(root, name), text)
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost']
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Begin']])
      execFileSync('git', [...identity, ...args], { cwd: root, env: { PATH: process.env.PATH }, stdio: 'ignore' })
    const { page } = await launch(root)
    const ui = operate(page)
    const field = (name: string | RegExp) => page.getByRole('textbox', { name })
    const card = ui.region('Milestone answer')
    await ui.go('Loop')
    await ui.button('Milestones').click()
    await ui.button('New milestone…').click()
    await field('Name').fill('answer')
    await field('Contract').fill(CONTRACT.replace('Only the answer.', ''))
    await ui.button('Save the contract').click()
    await expect(ui.alert('Line 7: The [scope] part is empty.')).toBeVisible()
    await field('Contract').fill(CONTRACT)
    await ui.button('Save the contract').click()

    for (const report of [`${DESIGN}\nIt is production ready.`, DESIGN.replace('status: 1', 'status: <b>yes</b>')]) {
      await ui.button('Copy and paste…').click()
      await expect(field('The assignment')).toHaveValue(/You are the Architect/)
      await field('The report').fill(report)
      await ui.button('Submit the report').click()
      await expect(page.getByRole('dialog')).toBeHidden()
    }
    await expect(card).toContainText('rejected twice')
    await expect(card).toContainText('"<b>yes</b>"')
    await inspect(page, 'Milestones')
    await ui.button('Line 26').click()
    await expect(page.getByRole('dialog').getByRole('mark')).toHaveText('It is production ready.')
    await ui.button('Close').click()

    await ui.button('Decide…').click()
    await page.getByRole('radio', { name: 'Overrule' }).check()
    await ui.button('Record the decision').click()
    await field('Your name').fill('Operator')
    await ui.button('Continue').click()
    await ui.button('Run with an agent…').click()
    await ui.button('Start').waitFor()
    await ui.button('Start').click()
    await expect(page.getByRole('heading', { name: 'Loop: Completed' })).toBeVisible()
    await expect(card.getByRole('list', { name: 'Roles' })).toHaveText(/Overruled.*Accepted.*Accepted/s)

    await ui.button('Draft with an agent…').click()
    await field('Name').fill('the next')
    await field('What should it achieve?').fill('Check the answer again.')
    await ui.button('Draft the contract').click()
    await expect(field('The drafted contract')).toHaveValue(/DONE-1: answer.txt holds 42/)
    await expect(ui.button('Run with an agent…')).toBeHidden()
    await ui.button('Accept the contract').click()
    await expect(ui.region('Milestone the-next').getByRole('button', { name: 'Run with an agent…' })).toBeVisible()
  },
)
