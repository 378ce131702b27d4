// Real Python behind the real gate, from a command's first line to the signed record.
import path from 'node:path'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { Narrator } from '../../src/main/hosts/cli/run-report'
import { wordFor } from '../../src/shared/model/run'
import { layOutBench } from '../bench/workspace'
import { exampleIn } from '../docs/manual'
import { commandLine } from '../support/cli'
import { serveOnLan, supplyOnLan } from '../support/lan'
import { needs, PYTHON } from '../support/needs'
import { open, readingsOf, STATE, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { tested } from '../verdicts/project'

const STATES = `${STATE}| REQ-002 | Second | TEST-002 | UNTESTED | |\n| REQ-003 | Third | TEST-003 | UNTESTED | |\n`
const reportOf = (action: string) =>
  `# Report\n\n## Validation\n\n1. Run it.\n\n   \`\`\`bench\n   - ${action}\n   \`\`\`\n`
const briefly = (run) => readingsOf(run).map((each) => `${each.name} ${wordFor(each)}`)
const statuses = async ({ state }) => (await state()).project.requirements.map(({ status }) => status)

const running = (action: string, files: Record<string, string>) =>
  tested({ files: { 'STATE.md': STATES, 'outputs/REPORT.md': reportOf(action), ...files } }, { leases: true })

beforeAll(() => void vi.stubEnv('PATH', `${path.dirname(PYTHON)}${path.delimiter}${process.env.PATH}`))
afterAll(() => void vi.unstubAllEnvs())

describe(...needs("the manual's pages", 'python'), () => {
  const suite = exampleIn('docs/recipes/pytest.md', 'tests/test_rail.py')
  const bench = exampleIn('docs/recipes/pytest.md', 'bench.yaml')
  const steps = exampleIn('docs/recipes/pytest.md', 'outputs/REPORT.md')
  const marked = exampleIn('docs/recipes/pytest.md', 'tests/test_idle.py')
  const script = exampleIn('docs/reference/python.md', 'check.py')

  async function recipe(files: Record<string, string>) {
    const psu = { volts: 0, on: false, rail: 3.3 }
    const supply = await serveOnLan(
      (line) => {
        const [word, given] = line.split(' ')
        if (word === ':SOUR1:VOLT') psu.volts = Number(given)
        if (word === ':OUTP') psu.on = given.endsWith('ON')
        return {
          '*IDN?': 'RIGOL TECHNOLOGIES,DP832,DP8A1,1.0',
          'SYST:ERR?': '0,"No error"',
          ':SOUR1:VOLT?': String(psu.volts),
          ':SOUR1:CURR?': '1',
          ':OUTP?': psu.on ? 'ON' : 'OFF',
          ':MEAS:CURR?': '0.02',
        }[word]
      },
      undefined,
      '127.0.0.10',
    )
    const replies = () => ({
      '*IDN?': 'ACME,DMM,1,1',
      'SYST:ERR?': '0,"No error"',
      'MEAS:VOLT:DC?': `${psu.on ? psu.rail : 0}`,
    })
    const meter = await serveOnLan((line) => replies()[line], undefined, '127.0.0.12')
    const all = { 'STATE.md': STATES, 'bench.yaml': bench, 'outputs/REPORT.md': `# Report\n\n${steps}`, ...files }
    const local = (text: string) =>
      text.replaceAll('192.0.2.', '127.0.0.').replace(':5555', `:${supply.port}`).replace(':5025', `:${meter.port}`)
    const root = scratch(Object.fromEntries(Object.entries(all).map(([name, text]) => [name, local(text)])))
    return { ...(await open(root, scratch())), psu, supply }
  }

  test('takes an unchanged PyVISA suite from a rehearsal to signed evidence', async () => {
    const owner = await recipe({ 'tests/test_rail.py': suite, 'tests/test_idle.py': marked })
    const rehearsed = await owner.run({ rehearse: true })
    expect([rehearsed.verdict, rehearsed.ending.cause, owner.supply.received]).toEqual(['PASS', 'completed', []])
    await owner.approve({ gated: true })
    expect(briefly(await owner.run())).toEqual([
      'idle current PASS',
      'tests/test_idle.py::test_idle_current PASS',
      'tests/test_rail.py::test_rail[9] PASS',
      'tests/test_rail.py::test_rail[12] PASS',
      'exit code PASS',
    ])
    expect([await statuses(owner), owner.psu]).toEqual([
      ['PASS', 'PASS', 'UNTESTED'],
      { volts: 12, on: false, rail: 3.3 },
    ])
    expect((await owner.call('ledger.verify')).problems).toEqual([])

    owner.psu.rail = 3
    expect([(await owner.run()).verdict, await statuses(owner)]).toEqual(['FAIL', ['FAIL', 'PASS', 'UNTESTED']])
  })

  test('stops that suite at 13 V, and keeps the test that had passed', async () => {
    const owner = await recipe({ 'tests/test_rail.py': suite.replace('[9, 12]', '[9, 13]') })
    await owner.approve({ gated: true })
    const run = await owner.run()
    expect([run.verdict, owner.psu.volts, owner.psu.on]).toEqual(['FAIL', 9, false])
    expect(briefly(run)).toContain('tests/test_rail.py::test_rail[9] PASS')
  })

  test("runs the package's script, which cannot pass with nobody there", async () => {
    const report = reportOf('{ run: [python, check.py], gated: true }')
    const owner = await recipe({ 'check.py': script, 'outputs/REPORT.md': report })
    await owner.approve({ gated: true })
    const alone = await owner.run()
    expect([readingsOf(alone)[1].reason, await statuses(owner)]).toEqual([
      'Nobody was there to answer.',
      Array(3).fill('UNTESTED'),
    ])
    await owner.start({ attended: true })
    await owner.answer({ kind: 'yes-no', yes: true })
    expect(readingsOf(await owner.ended())).toMatchObject([
      { name: 'rail', value: 3.3, unit: 'V', verdict: 'PASS', reported: 'reading' },
      { name: 'Is the green lamp lit?', value: 'yes', verdict: 'PASS', origin: 'operator' },
      { name: 'exit code' },
    ])
    expect((await statuses(owner))[0]).toBe('PASS')
  })
})

describe(...needs('results', 'python'), () => {
  test('of tests that never ran pass no requirement', async () => {
    const marked = (id, more = '') => `import pytest\npytestmark = pytest.mark.requirement("${id}")\n${more}\n`
    const owner = await running(
      '{ run: "PYTEST_ADDOPTS=--deselect=test_b.py::test_ripple python -m pytest", gated: true }',
      {
        'test_a.py': marked('REQ-001', 'def test_rail(): pass'),
        'test_absent.py': marked('REQ-001', 'pytest.importorskip("not_installed")'),
        'test_b.py': marked('REQ-002', 'def test_level(): pass\ndef test_ripple(): assert False'),
      },
    )
    expect(briefly(await owner.run())).toEqual(
      expect.arrayContaining(['test_absent.py INCONCLUSIVE', 'test_b.py::test_ripple INCONCLUSIVE']),
    )
    expect(await statuses(owner)).not.toContain('PASS')
  })

  test('of a suite reach their own requirements, the record and the exports, and its report costs no approval', async () => {
    const owner = await running('{ run: [python, -m, pytest, --junitxml=report.xml], gated: true }', {
      'report.xml': '<testsuite><testcase name="stale"><failure/></testcase></testsuite>',
      'test_board.py': `import pytest
@pytest.mark.requirement("TEST-001")
def test_sweep(bench):
    with pytest.raises(AttributeError, match="Did you mean voltage"):
        bench.psu.voltag
    with pytest.raises(AttributeError, match="sends nothing"):
        bench.psu.voltage = 3
    for volts in (1, 2, 3):
        bench.psu.voltage.set(volts)
        bench.record("set point", bench.psu.voltage.measure(), expect="at most 3 V")
@pytest.mark.requirement("REQ-002", "REQ-003")
def test_both():
    assert "<b>" == "|"
@pytest.mark.skip(reason="no fixture")
def test_later():
    pass
`,
    })
    const run = await owner.run()
    expect(briefly(run)).toEqual([
      ...Array(3).fill('set point PASS'),
      ...['test_board.py::test_sweep PASS', 'test_board.py::test_both FAIL', 'test_board.py::test_later recorded'],
      'exit code FAIL',
    ])
    expect(
      readingsOf(run)
        .slice(0, 3)
        .map(({ point }) => point.at),
    ).toEqual([[1], [2], [3]])
    expect([await statuses(owner), run.steps[0].requirements]).toEqual([
      ['PASS', 'FAIL', 'FAIL'],
      ['REQ-001', 'REQ-002', 'REQ-003'],
    ])
    expect(owner.read('records/RECORDS.md')).toContain('| 1 to 3 V (3 points; reported by the command) |')
    expect(owner.read(run.artifacts[0])).toMatch(/test_both,failed,.*,FAIL,.*,"REQ-002, REQ-003",test,/)
    expect(await owner.exported('html')).toMatch(/set point \(V\), reported by the command/)
    expect((await owner.state()).gate.grant.status).toBe('live')
  })

  test("take the operator's word for a marked test as stated, and a no as its failure", async () => {
    const asks = (id) => `@pytest.mark.requirement("REQ-00${id}")\ndef test_${id}(bench): bench.confirm("Lit?")\n`
    const owner = await running('{ run: [python, -m, pytest] }', { 'test_a.py': `import pytest\n${asks(1)}${asks(2)}` })
    await owner.walk([true, false].map((yes) => ({ kind: 'yes-no', yes })))
    expect((await owner.project()).requirements).toMatchObject([{ status: 'PASS', by: 'both' }, { status: 'FAIL' }, {}])
  })

  test('fail a lease whose command exits with 0, also under an id that no requirement has', async () => {
    const owner = await running('{ run: [python, check.py] }', {
      'check.py': `from benchgate import record
record("a", 1, expect="1", requirement="REQ-001")
record("b", 2, expect="1", requirement="REQ-100")
`,
    })
    const run = await owner.run()
    expect(briefly(run)).toEqual(['a PASS', 'b FAIL', 'Results INCONCLUSIVE', 'exit code PASS'])
    expect([run.verdict, run.ending.cause, (await statuses(owner))[0]]).toEqual(['FAIL', 'failed', 'UNTESTED'])
  })

  test('show while the command runs, and those that it writes after Stop are kept', async () => {
    const owner = await running('{ run: [python, check.py], gated: true }', {
      'check.py': `import time
from benchgate import record
try:
    record("early", 1, expect="1", requirement="REQ-001")
    time.sleep(600)
finally:
    record("late", 2, expect="1", requirement="REQ-002")
`,
    })
    await owner.start()
    await until(async () => readingsOf((await owner.state()).run).length)
    const said = []
    const narrator = new Narrator({ say: (...lines) => said.push(...lines) } as never)
    owner.workspace.subscribe(({ topic, value }) => topic === 'run' && narrator.tell(value))
    await owner.call('bench.stop')
    const run = await owner.ended()
    narrator.tell(run)
    expect(said.filter((line) => line.includes('late: 2 (reported by the command), FAIL'))).toHaveLength(1)
    expect([briefly(run), run.verdict]).toEqual([['early PASS', 'late FAIL'], 'FAIL'])
    expect(await statuses(owner)).toEqual(['UNTESTED', 'FAIL', 'UNTESTED'])
  })
})

describe(...needs('the command line', 'python', 'pty'), () => {
  test("puts a command's questions to the operator, and gives a held lease's results", async () => {
    const psu = await supplyOnLan()
    const laid = layOutBench({
      devices: { psu: `{ profile: ./supply.yaml, ${psu.connection} }` },
      files: {
        'outputs/REPORT.md': reportOf('{ run: [python, ask.py], gated: true }'),
        'ask.py': `from benchgate import *
record("ripple", ask_number("Ripple?", "mV"), expect="at most 50 mV")
record("note", input("Note? "), expect="typed")
`,
        'bad.py': `import os, pyvisa, benchgate
psu = pyvisa.ResourceManager().open_resource(os.environ["BENCHGATE_VISA_PSU"], timeout=60000)
psu.write("VOLT 4")
benchgate.record("rail", psu.query("VOLT?"), "V", expect="at most 3.4 V")
`,
      },
    })
    const cli = commandLine(laid)
    await cli.approve('--gated')
    const session = cli.onTerminal('run')
    await session.type('Ripple? (mV)', '0.02 V\r')
    await session.type('Note?', 'typed\r')
    expect(await session.exited).toBe(0)
    expect(session.screen()).toContain('ripple: 20 mV (reported by the command), PASS.')

    const held = await cli.run('lease', '--gated', '--device', 'psu', '--command', 'python bad.py', '--json')
    expect(held).toMatchObject({ code: 1, json: { exitCode: 0, results: { verdict: 'FAIL' } } })
    expect(laid.read('records/RECORDS.md')).toContain('| rail | 4 V (reported by the command) | at most 3.4 V | FAIL |')
  })
})
