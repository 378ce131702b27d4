import { cp, mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { inRoot } from '../../scripts/programs.js'
import type { Locator } from '@playwright/test'
import { lacks, PYTHON } from '../support/needs'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { SAFE_LIST, test as base } from './support/rig'

/** Stands in for `uv run python -m co2log.…`, and leaves a file named after the module that it was asked to run. */
const UV = `#!/bin/sh
echo "<b>$4</b> is ready. Who is there?"
read -r name
echo "Hello, $name"
printf 'time_s,co2_ppm\\n0,612\\n2,615\\n' > "$BENCHGATE_OUT/$4.csv"
printf '{"readings": 6, "released": true}' > "$BENCHGATE_OUT/summary.json"
`

const test = base.extend<{ logger: { root: string; PATH: string } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  logger: async ({}, use, info) => {
    info.skip(process.platform === 'win32', 'The stand-in is a shell script.')
    const top = await realpath(await mkdtemp(path.join(tmpdir(), 'benchgate-co2-')))
    const [root, bin] = [path.join(top, 'logger'), path.join(top, 'bin')]
    await cp(inRoot('test/fixtures/workspaces/co2-hid-logger'), root, { recursive: true })
    await mkdir(bin)
    await writeFile(path.join(bin, 'uv'), UV, { mode: 0o755 })
    await use({ root, PATH: `${bin}${path.delimiter}${process.env.PATH}` })
    await rm(top, { recursive: true, force: true, maxRetries: 5 })
  },
})

test("a project's own read-only check becomes evidence, and its zeroing stays refused @chromium", async ({
  logger: { root, PATH },
  launch,
}) => {
  const { page } = await launch(root, { PATH })
  const ui = operate(page)
  const zeroing = page.getByRole('checkbox', { name: /^Zeroing/ })

  await ui.button('Review the candidate').click()
  await ui.button('Add an external device').click()
  await expect(page.getByRole('checkbox', { name: /^leases/ })).toBeChecked()
  await expect(ui.region('Approval')).toContainText('Limits cannot bind a leased command')
  await zeroing.uncheck()
  await expect(ui.region('Commands')).toContainText(/may not run\s*uv run python -m co2log\.zero/)
  await ui.approve()

  await ui.button('Change the terms').click()
  await expect(zeroing).not.toBeChecked()
  await ui.button('Keep the present approval').click()
  await ui.button('Go to the procedure').click()
  await page.getByText('Sections to run: 1 of 2').click()
  await zeroing.check()
  await ui.button('Start validation').click()
  await expect(ui.alert('The approval does not cover this step')).toBeVisible()
  await zeroing.uncheck()
  await ui.button('Start validation').click()

  const output = page.getByRole('log', { name: 'Output' })
  const input = page.getByRole('textbox', { name: 'Input for the command' })
  const done = page.getByRole('form', { name: 'Your answer' }).getByRole('button', { name: 'Done' })
  async function confirmStepsUntil(goal: Locator) {
    const waiting = ui.region(/\d+ of \d+/).filter({ has: done })
    for (;;) {
      await expect(goal.or(waiting).first()).toBeVisible()
      if (await goal.isVisible()) return
      const step = await waiting.getAttribute('aria-label')
      await ui.done(step)
      await expect(ui.region(step).filter({ has: done })).toBeHidden()
    }
  }
  await confirmStepsUntil(ui.button('Run'))
  await page.getByText('Add a note or photo').click()
  await page.getByRole('textbox', { name: 'Note' }).fill('The window is open.')
  await ui.button('Run').click()
  await expect(output).toContainText('<b>co2log.check</b> is ready')
  await expect(done).toBeHidden()
  await input.fill('Operator')
  await input.press('Enter')
  await expect(output).toContainText('Hello, Operator')
  await expect(ui.button('Run again')).toBeVisible()
  await expect(page.getByRole('textbox', { name: 'Note' })).toHaveValue('The window is open.')
  await expect(ui.button(/co2log\.check\.csv/)).toBeVisible()
  await confirmStepsUntil(ui.verdict)
  await expect(ui.verdict).toContainText('PASS')

  await ui.go('Live')
  await expect(ui.button('Hold open')).toBeDisabled()
  const records = await readFile(path.join(root, 'records/RECORDS.md'), 'utf8')
  expect(records.slice(records.indexOf('E006'))).toContain('co2log.check.csv')
  const saved = (await readdir(path.join(root, 'outputs/runs'), { recursive: true })).map((file) => path.basename(file))
  expect(saved).toEqual(expect.arrayContaining(['co2log.check.csv', 'summary.json']))
  expect(saved).not.toContain('co2log.zero.csv')
})

test('a gated script shows its traffic, and is stopped at a limit @chromium', async ({ rig, launch }) => {
  const script = `import fs from 'node:fs'
const say = (line) => fs.writeFileSync(process.env.BENCHGATE_PORT_PSU, line + '\\n')
say('VOLT 5.0')
say('OUTP ON')
console.log('Ready')
process.stdin.once('data', () => say('VOLT 30'))`
  await rig.write('driver.mjs', script)
  await rig.write(
    'outputs/REPORT.md',
    '# Report\n\n## Validation\n\n1. Run the driver.\n\n   ```bench\n   - { run: [node, driver.mjs], gated: true }\n   ```\n',
  )
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Review')
  await expect(page.getByRole('checkbox', { name: /^gated commands/ })).toBeChecked()
  await expect(page.getByRole('checkbox', { name: /^leases/ })).not.toBeChecked()
  await expect(ui.region('Approval')).toContainText('Limits bind gated commands')
  await ui.approve()
  await ui.start()
  await expect(page.getByRole('log', { name: 'Traffic' })).toContainText(/asked\s+"VOLT 5.0\\n"[^]*sent\s+"OUTP ON/)
  await page.getByRole('textbox', { name: 'Input for the command' }).press('Enter')
  await expect(ui.verdict).toContainText('FAIL')
  await expect(page.getByRole('group', { name: 'Lease' })).toContainText(/Refused for psu.\s*VOLT 30\s*30 V is outside/)
  expect(rig.received.filter((line) => !line.includes('?'))).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])

  await ui.button('E001').click()
  await expect(page.getByRole('log', { name: 'Traffic' })).toContainText(/asked\s+"VOLT 5.0\\n"[^]*"VOLT 30/)
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test('a run action streams its output, says that it is unconfined, and cleans up on Stop @chromium', async ({
  rig,
  launch,
}) => {
  await rig.write('soak.sh', "trap 'echo Cleaned up; exit 3' INT\necho Soaking\nwhile sleep 0.1; do :; done\n")
  await rig.write(
    'outputs/REPORT.md',
    '# Report\n\n## Validation\n\n1. Soak it.\n\n   ```bench\n   - { run: sh soak.sh, devices: [psu] }\n   ```\n',
  )
  // A bubblewrap that does not work, as on a system that forbids user namespaces.
  await writeFile(path.join(rig.root, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 })
  const { page } = await launch(rig.root, { PATH: `${rig.root}${path.delimiter}${process.env.PATH}` })
  const ui = operate(page)
  const lease = page.getByRole('group', { name: 'Lease' })

  await ui.go('Review')
  await expect(ui.region('Approval')).toContainText('unconfined')
  await expect(ui.region('Commands')).toContainText('sh soak.sh')
  await ui.approve()
  await ui.start()
  await expect(lease).toContainText(/unconfined[\s\S]*Soaking/)
  rig.received.length = 0
  await page.keyboard.press('F9')
  await expect(ui.verdict).toContainText('INCONCLUSIVE')
  await expect(lease).toContainText('Cleaned up')
  expect(rig.received).toEqual(['*IDN?', ...SAFE_LIST])
})

test("a command's tests and readings show as they come, and its question is put to the operator @chromium", async ({
  rig,
  launch,
}) => {
  test.skip(...lacks('python'))
  await rig.write(
    'test_board.py',
    `import pytest

@pytest.mark.requirement("REQ-001")
def test_rail(bench):
    for step in range(12):
        bench.record("rail", 3.28 + step / 300, "V", expect="3.3 V ± 2 %")
    bench.record("ripple", 12, "mV", expect="at most 30 mV")

@pytest.mark.requirement("REQ-002")
def test_efficiency():
    assert 0.71 >= 0.8, "<b>too low</b>"

@pytest.mark.skip(reason="No chamber")
def test_hot():
    pass

def test_lamp(bench):
    assert bench.confirm("Is the lamp lit?")
`,
  )
  const action = `{ run: [${PYTHON}, -m, pytest, -q] }`
  await rig.write(
    'outputs/REPORT.md',
    `# Report\n\n## Validation\n\n1. Test it.\n\n   \`\`\`bench\n   - ${action}\n   \`\`\`\n`,
  )
  const { page } = await launch(rig.root)
  const ui = operate(page)
  const tests = ui.region('Tests')

  await ui.go('Review')
  await ui.approve()
  await ui.start()
  await expect(page.getByRole('form', { name: 'Your answer' })).toContainText('Is the lamp lit?')
  await expect(tests).toContainText(/1 passed, 1 failed, 1 skipped\s*reported by the command/)
  await expect(tests.getByRole('listitem').first()).toContainText(/test_efficiency[\s\S]*<b>too low<\/b>/)
  await expect(page.getByRole('img', { name: 'Chart of rail against reading' })).toBeVisible()
  await ui.button('Yes').click()
  await expect(ui.verdict).toContainText('FAIL')
  await expect(tests).toContainText('2 passed, 1 failed, 1 skipped')
})
