// VALIDATED hides nothing.
import { expect, test } from 'vitest'
import { ON, RAIL } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { report, STATE } from '../support/rig'
import { tested } from './project'

const DONE = { kind: 'done' }

async function lot(failing: string[]) {
  const made = await tested()
  for (const serial of ['U1', 'U2', 'U3', 'U4']) {
    made.board.volts = failing.includes(serial) ? 4 : 5
    await made.run({ serial })
  }
  return made
}

test.each([[['U1', 'U2']], [['U2', 'U4']]])('units %j fail, and each is named until the end', async (failing) => {
  const { requirement, project, signOff, read, exported } = await lot(failing)
  const named = expect.stringContaining(`${failing.join(', ')} (2 of 4)`)
  expect(await requirement()).toMatchObject({ status: 'FAIL', note: named })
  await expect(signOff()).rejects.toThrow(new RegExp(`Unit ${failing[0]} failed in step 1.*4 V.*Unit ${failing[1]}`))
  expect(await exported('junit')).toMatch(new RegExp(`name="[^"]*Unit ${failing[0]}[^"]*">\\s*<failure`))

  await signOff('A solder bridge. Scrapped.')
  expect(await project()).toMatchObject({ phaseHolds: true, requirements: [{ status: 'PASS', note: named }] })
  const texts = [
    read('outputs/REPORT.md'),
    read('records/HUMAN_INPUTS.md'),
    await exported('html'),
    await exported('junit'),
  ]
  for (const text of texts)
    for (const unit of failing) expect(text).toMatch(new RegExp(`Unit ${unit} failed[^]*A solder bridge`))
})

test('with no unit that passes, no reason will do', async () => {
  const { signOff } = await lot(['U1', 'U2', 'U3', 'U4'])
  await expect(signOff('They are fine.')).rejects.toThrow('REQ-001 is FAIL')
})

test('a run that names no unit does not clear the failure of one', async () => {
  const { run, board, requirement } = await tested()
  board.volts = 4
  await run({ serial: 'U1' })
  board.volts = 5
  await run()
  expect((await requirement()).status).toBe('FAIL')
  await run({ serial: 'U1' })
  expect((await requirement()).status).toBe('PASS')
})

test('a FAIL in a step that names no requirement is a finding, and survives a carried PASS', async () => {
  const hot =
    '## Validation, thermal\n\n1. Heat.\n\n   ```bench\n   - { measure: psu.temperature, expect: at most 20 °C }\n   ```\n'
  const made = await tested({ files: { 'outputs/REPORT.md': `${report([[...ON, RAIL]])}\n${hot}` } })
  expect([(await made.run()).verdict, (await made.requirement()).status]).toEqual(['FAIL', 'PASS'])
  await expect(made.signOff()).rejects.toThrow(/failed in step 2.*25 °C/)

  made.write({ 'driver.py': '# a comment' })
  const { candidate } = await made.approve()
  await made.call('requirement.carry', { requirement: 'REQ-001', candidate, operator: 'A', reason: 'A comment.' })
  await expect(made.signOff()).rejects.toThrow('failed in step 2')
})

test.each([
  [{ kind: 'failed' }, 'failed in step 1'],
  [{ kind: 'skip', reason: 'In a hurry' }, 'skipped: In a hurry'],
])('after a pass, a lead check that gets %j takes VALIDATED away', async (answer, said) => {
  const { walk, signOff, project } = await tested({ steps: ['Check the leads.', [...ON, RAIL]] })
  await walk([DONE])
  await signOff()
  await walk([answer])
  expect(await project()).toMatchObject({ phase: { value: 'HARDWARE_VALIDATION' }, signOff: { signed: null } })
  await expect(signOff()).rejects.toThrow(said)
  await signOff('Not the board.')
  expect((await project()).phaseHolds).toBe(true)
})

test('so is a pass on a retry, and a step that no run has carried out', async () => {
  const made = await tested({ steps: ['Check the leads.', [...ON, RAIL.replace(' }', ', on_fail: continue }')]] })
  made.board.volts = 4
  await made.start({ attended: true, from: (await made.project()).procedures.validation.steps[1].key })
  await made.prompt()
  made.board.volts = 5
  await made.answer({ kind: 'retry', again: true })
  expect((await made.ended()).verdict).toBe('PASS')
  await expect(made.signOff()).rejects.toThrow(/passed on a retry.*never carried out: 1\./)
})

test.each([
  ['a table with no rule under its head', '\n## More\n\n| ID | Status |\n| REQ-002 | FAIL |\n'],
  ['such a table, of a requirement that passes elsewhere', '\n| ID | Status |\n| REQ-001 | FAIL |\n'],
  ['such a table, with ids of its own', '\nID | Status\nFR1 | FAIL\n'],
  ['a row with no id', '| Ripple | Low | | FAIL | |\n'],
  ['HTML', '\n<table>\n<tr><td>REQ-002</td><td>FAIL</td></tr>\n</table>\n'],
  ['a comment that is never closed', '\n<!--\n| REQ-002 | Ripple | | FAIL | |\n'],
  ['a merge conflict', '\n<<<<<<< HEAD\n=======\nREQ-002 fails.\n>>>>>>> other\n'],
])('a FAIL in %s refuses the sign-off', async (_, more) => {
  const { run, signOff, read, write } = await tested()
  await run()
  write({ 'STATE.md': read('STATE.md') + more })
  await expect(signOff('Fine.')).rejects.toThrow(/STATE\.md:\d+/)
})

test('a PASS typed after a FAIL shows that result, and a typed VALIDATED never holds', async () => {
  const { run, board, write, edit, project, signOff } = await tested()
  board.volts = 4
  await run()
  write({ 'driver.py': '# a comment' })
  edit('STATE.md', '| FAIL |', '| PASS |')
  edit('STATE.md', 'HARDWARE_VALIDATION', 'VALIDATED')
  expect(await project()).toMatchObject({
    phaseHolds: false,
    requirements: [{ basis: 'claimed', note: expect.stringContaining('last measured result is FAIL, in E001') }],
  })
  await expect(signOff(undefined, ['REQ-001'])).rejects.toThrow('its last measured result is FAIL')
})

test('nor does it hold over a real PASS, or over a claim that was added after the sign-off', async () => {
  const { run, edit, project, signOff, read, write } = await tested()
  await run()
  edit('STATE.md', 'HARDWARE_VALIDATION', 'VALIDATED')
  expect((await project()).phaseHolds).toBe(false)
  await signOff()
  expect((await project()).phaseHolds).toBe(true)
  write({ 'STATE.md': `${read('STATE.md')}| REQ-002 | Quiet | | PASS | |\n` })
  expect((await project()).phaseHolds).toBe(false)
})

test("a code check that refused an agent's claim comes first, until it passes", async () => {
  const command = [process.execPath, '-e', 'process.exit(require("fs").existsSync("outputs/mended") ? 0 : 1)']
  const { run, call, project, signOff, write } = await tested({
    files: { 'loop.yaml': `version: 1\ngates:\n  unit: ${JSON.stringify(command)}\n` },
  })
  await run()
  const reply = await call('agent.call', { session: 'one', tool: 'task_complete', input: { summary: 'Done.' } })
  expect(reply.summary).toBe('The claim does not count.')
  expect((await project()).signOff.obstacles).toEqual(['The code check "unit" fails.'])
  await expect(signOff('Fine.')).rejects.toThrow('The code check "unit" fails.')
  write({ 'outputs/mended': '' })
  await call('loop.gates')
  await signOff()
  expect((await project()).phaseHolds).toBe(true)
})

const STALE = `# Report\n\n## Summary\n\nNothing has run on the instrument.\n\n${report([[...ON, RAIL]]).slice(10)}`
const ASKS = `${STATE}\n## Human action required\n\nApprove the candidate.\n`

test('the preview has the values, the limits and the very report that is then written', async () => {
  const { run, preview, signOff, read, project } = await tested({
    files: { 'outputs/REPORT.md': STALE, 'STATE.md': ASKS },
  })
  await run()
  const shown = await preview()
  expect(shown).toMatchObject({
    rows: [{ id: 'REQ-001', basis: 'measured', readings: ['psu.rail 5 V, limit 5 V ± 2 %'], evidence: ['E001'] }],
    report: { olderThanRun: true },
  })
  expect(read('outputs/REPORT.md')).toBe(STALE)
  await signOff()
  const written = read('outputs/REPORT.md')
  expect(written.replace(/at \d{4}\S+ \(H\d+\)/, 'at the time of signing').trim()).toBe(shown.report.text.trim())
  expect(written).toMatch(/VALIDATED[^]*was written before these runs[^]*Nothing has run on the instrument/)
  expect(await project()).toMatchObject({ humanRequest: null, phaseHolds: true })
  expect([read('records/HUMAN_INPUTS.md'), (await preview()).report.olderThanRun]).toEqual([
    expect.stringContaining('Approve the candidate.'),
    true,
  ])
})

test('a report that was revised after the run is not called older', async () => {
  const { run, preview, edit } = await tested({ files: { 'outputs/REPORT.md': STALE } })
  await run()
  edit('outputs/REPORT.md', 'Nothing has run on the instrument.', 'It has been run.')
  expect((await preview()).report.olderThanRun).toBe(false)
})

test(...needs('the terminal asks for each reason, and shows what is signed', 'pty'), async () => {
  const made = await lot(['U2'])
  await made.workspace.close('closed')
  const cli = commandLine(made)
  expect((await cli.run('status')).stdout).toMatch(/! Unit U2 failed[^]*REQ-001 +FAIL \(measured\)/)
  const session = cli.onTerminal('signoff', '--operator', 'Operator')
  await session.type('type your reason', 'Scrapped.\r')
  await session.type('[y/N]', 'y\r')
  expect([await session.exited, session.screen()]).toEqual([0, expect.stringMatching(/Unit U2[^]*limit 5 V ± 2 %/)])
  expect((await cli.run('status', '--json')).json).toMatchObject({
    phaseHolds: true,
    findings: [{ setAside: { reason: 'Scrapped.' } }],
  })
})

test('a later FAIL withdraws the result in the report, and the next sign-off replaces it', async () => {
  const { run, signOff, board, read } = await tested()
  await run({ serial: 'U1' })
  await signOff()
  board.volts = 4
  await run({ serial: 'U2' })
  await run({ serial: 'U3' })
  expect(read('outputs/REPORT.md').match(/WITHDRAWN.*\n\nVALIDATED|WITHDRAWN/g)).toEqual([
    expect.stringMatching(/Unit U2[^]*VALIDATED/),
  ])
  await signOff('Scrapped.')
  expect(read('outputs/REPORT.md')).not.toContain('WITHDRAWN')
})

test('a unit that has had only some of the steps is a finding', async () => {
  const { run, project, signOff } = await tested({
    steps: [
      [...ON, RAIL],
      [...ON, RAIL, RAIL],
    ],
  })
  await run({ serial: 'U1' })
  await run({ serial: 'U2', from: (await project()).procedures.validation.steps[1].key })
  await expect(signOff()).rejects.toThrow('Unit U2 has not had these steps: 1.')
})

test('a finding names the reading that failed, and not what ended the run afterwards', async () => {
  const made = await tested({ steps: [[...ON, RAIL.replace(' }', ', on_fail: continue }'), '{ wait: 10 min }']] })
  made.board.volts = 4
  await made.start()
  await expect.poll(async () => (await made.state()).run.activity).toMatch(/wait/i)
  await made.call('bench.stop')
  expect((await made.project()).signOff.findings).toMatchObject([
    { text: expect.stringContaining('psu.rail: 4 V, FAIL') },
  ])
})
