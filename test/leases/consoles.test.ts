// A firmware's console on a pty, powered by a supply.
import { describe, expect, onTestFinished, test } from 'vitest'
import { listen } from '../../src/main/procedure/console/listening'
import { searchLines } from '../../src/main/procedure/console/pattern'
import { Transcript } from '../../src/main/procedure/console/transcript'
import { blockFaults } from '../../src/main/procedure/plan'
import { approvedBench, device, ON } from '../bench/workspace'
import { serveInstrument } from '../support/instrument'
import { supplyOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { readingsOf, until } from '../support/rig'

const PROFILE = `version: 1
protocol: lines
echo: true
timeout: 5 s
identity: { query: id, expect: board }
operations:
  reset: { class: actuate, send: reboot }
  level: { class: write, send: "log enable <err>" }
  version: { class: read, query: version }
safe: none
`
const ERROR = '[00:00:00.012] <err> imu: init failed'
const BANNER = '*** Booting app 2.10 ***'
const FILLER = Array.from({ length: 1000 }, (_, at) => `<inf> probe ${at}`)
const coloured = (line: string) => `\x1b[1;31m${line}\x1b[0m\r\n`
const RESET = '{ do: board.reset }'
const BOOTS = '{ listen: board, match: Booting, forbid: ["<err>", panic], within: 1 min, quiet: 200 ms }'

/** `boots` are what it says at each reset or power-on, in turn. */
async function withBoard(steps, boots: (string | (() => unknown))[], { terms = {}, files = {} } = {}) {
  const boot = () => {
    const next = boots.shift() ?? ''
    return typeof next === 'string' ? board.flood(next) : next()
  }
  const board = serveInstrument((line, say) => {
    say(`uart:~$ ${line}\r\n`)
    if (line === 'reboot') void boot()
    return { id: 'board 7', version: 'Booting 2.9' }[line]
  })
  onTestFinished(board.close)
  const psu = await supplyOnLan()
  psu.quirk = (line) => void (line === 'OUTP ON' && boot())
  const devices = {
    psu: device(psu),
    board: `{ profile: ./board.yaml, serial: { path: ${board.path}, baud: 115200 } }`,
  }
  const bench = await approvedBench({ devices, steps, files: { 'board.yaml': PROFILE, ...files } }, terms)
  const logOf = ({ id }) => bench.read(`outputs/runs/${id}/board-console.log`)
  return { ...bench, board, psu, logOf }
}
const results = (run) => readingsOf(run).map(({ value, verdict }) => [value, verdict])

describe(...needs('a console', 'pty'), () => {
  test('is logged whole from before the power comes on, and an error long before the banner fails it', async () => {
    const boot = [ERROR, ...FILLER, BANNER].map(coloured).join('')
    const { run, board, psu, logOf, read, call } = await withBoard([ON, ['{ wait: 100 ms }', BOOTS]], [boot])
    const ended = await run()
    expect(results(ended)).toEqual([
      [BANNER, 'PASS'],
      [ERROR, 'FAIL'],
    ])
    expect([ended.verdict, psu.output.on, board.received]).toEqual(['FAIL', false, ['id']])
    const rows = logOf(ended)
      .split('\n')
      .map((row) => row.slice(10))
    expect(rows.slice(1, 4)).toEqual(['# Set psu.voltage to 5 V', '# Set psu.output to on', `< ${ERROR}`])
    expect(rows.filter((row) => row.includes('probe'))).toEqual(FILLER.map((line) => `< ${line}`))
    expect(read('records/RECORDS.md')).toContain('imu: init failed')
    expect(read('records/RECORDS.md')).toContain('board-console.log')
    expect(await call('evidence.export', { format: 'html' })).toMatchObject({ verified: true })
  })

  test('fails each boot that has forbidden text anywhere in it, and no other', async () => {
    const boots = [
      `${BANNER}\r\n`,
      [BANNER, ...FILLER, ERROR].map(coloured).join(''),
      `${BANNER}\r\n`,
      `${BANNER}\r\n\0\0kernel panic - not syn`,
    ]
    const each = `{ repeat: 4, on_fail: continue, each: [${RESET}, ${BOOTS.replace('200 ms', '500 ms')}] }`
    // The echo of the first command holds the forbidden text.
    const { run } = await withBoard([['{ do: board.level }', each]], boots)
    expect(results(await run()).filter((_, at) => at % 2)).toEqual([
      ['not said', 'PASS'],
      [ERROR, 'FAIL'],
      ['not said', 'PASS'],
      ['\\x00\\x00kernel panic - not syn', 'FAIL'],
    ])
  })

  test('is heard for the whole of its time, since an error may follow the banner after a silence', async () => {
    const steps = [[RESET, '{ listen: board, match: Booting, forbid: "<err>", within: 1 min }']]
    const { run, board } = await withBoard(steps, [
      () => (board.say(`${BANNER}\n`), setTimeout(board.say, 700, `${ERROR}\n`)),
    ])
    expect(results(await run()).at(-1)).toEqual([ERROR, 'FAIL'])
  })

  test('does not pass on the banner of an earlier boot, on a reply, or on silence', async () => {
    const absent = '{ listen: board, match: Booting, forbid: "<err>", within: 200 ms, on_fail: continue }'
    const steps = [
      [...ON, '{ listen: board, match: first, within: 1 min }', '{ set: psu.output, to: off }', ON[1], absent],
      ['{ measure: board.version }', absent],
    ]
    const { run } = await withBoard(steps, [`first\n${BANNER}\n`])
    expect(results(await run())).toEqual([
      ['first', 'PASS'],
      [null, 'INCONCLUSIVE'],
      ['Booting 2.9', 'PASS'],
      [null, 'INCONCLUSIVE'],
    ])
  })

  test('gives values by pattern, and leaves out an error that an earlier step provoked', async () => {
    const steps = [
      [RESET, '{ listen: board, match: "<err>", within: 1 min }'],
      [
        RESET,
        "{ listen: board, pattern: 'app (\\S+)', as: app, forbid: '<err>', since: step, quiet: 50 ms, within: 1 min }",
        "{ listen: board, pattern: 'vbat=(\\d+)', unit: mV, expect: 3 V to 4.2 V, as: vbat }",
        "{ listen: board, pattern: 'id (0x\\w+)', expect: 104 }",
        '{ calc: vbat - 200 mV, unit: mV, expect: 3.5 V }',
        "{ listen: board, pattern: 'temp=(\\S+)', unit: °C, expect: at most 70 °C }",
      ],
    ]
    const { run } = await withBoard(steps, [`${ERROR}\n`, `${BANNER}\nvbat=3700 mV\nimu id 0x68\ntemp=nan\n`])
    const ended = await run()
    expect(results(ended).slice(1)).toEqual([
      ['2.10', 'PASS'],
      ['not said', 'PASS'],
      [3700, 'PASS'],
      [104, 'PASS'],
      [3500, 'PASS'],
      [null, 'INCONCLUSIVE'],
    ])
    expect(readingsOf(ended)[1]).toMatchObject({ name: 'app', judged: false, raw: BANNER })
  })

  test('that goes away after its banner has not been heard to be clean', async () => {
    const { start, ended, board } = await withBoard(
      [[RESET, '{ listen: board, match: Booting }', '{ listen: board, match: ready, forbid: panic, within: 2 s }']],
      [`${BANNER}\n`],
    )
    await start()
    await until(() => board.received.includes('reboot'))
    board.say('ready\n')
    setTimeout(board.close, 500)
    expect((await ended()).verdict).toBe('INCONCLUSIVE')
  })

  test("is open during the operator's reset, and again as soon as a flasher has ended", async () => {
    const flash = `{ run: [${JSON.stringify(process.execPath)}, -e, "0"], devices: [board] }`
    const steps = ['Press reset.', ['{ listen: board, match: old }', flash, '{ wait: 100 ms }', BOOTS]]
    const { start, prompt, answer, ended, board, ledger, logOf } = await withBoard(steps, [], {
      terms: { leases: true },
    })
    await start({ attended: true })
    await prompt()
    board.say(`${ERROR}\nold\n`)
    await answer({ kind: 'done' })
    await until(() => board.received.filter((line) => line === 'id').length > 1)
    board.say(`${BANNER}\n`)
    const run = await ended()
    expect(run.verdict).toBe('PASS')
    expect(logOf(run)).toContain(ERROR)
    // `npm run bench` times how soon it is opened again.
    const types = (await ledger()).map(({ type, device }) => (type === 'session' ? device : type))
    expect(types.filter((type) => /^(board|lease)$/.test(type))).toEqual(['board', 'lease', 'board'])
  })
})

/** A clock that only sleeping moves. `asleep` gives the time that each sleep overruns by. */
function heldUpClock(asleep = () => 0) {
  let nowMs = 0
  const after = (ms, wake) => {
    nowMs += ms + asleep()
    queueMicrotask(wake)
    return () => {}
  }
  return { nowMs: () => nowMs, dateMs: () => nowMs, after }
}

test('an echo is not forbidden text, though the next command went before it came', () => {
  const transcript = new Transcript({ echoes: true }, ['<err>'], heldUpClock(), () => {})
  for (const line of ['log enable <err>', 'reboot']) transcript.sent(Buffer.from(line))
  transcript.received(Buffer.from('$ log enable <err>\n$ reboot\n'))
  expect(transcript.takeBreaches()).toEqual([])
  transcript.received(Buffer.from('bad: log enable <err>\n'))
  expect(transcript.takeBreaches()).toEqual([{ line: 'bad: log enable <err>', count: 1 }])
})

test.each([
  { quietMs: 200, withinMs: 60_000 },
  { quietMs: null, withinMs: 1000 },
])('the time in which Benchgate was held up is no silence of the board: %o', async (times) => {
  // The first sleep lasts 5 s. What the board said meanwhile is read only in the sleep after it.
  let sleeps = 0
  const clock = heldUpClock(() => {
    if (++sleeps === 2) transcript.received(Buffer.from(`${ERROR}\n`))
    return sleeps === 1 ? 5000 : 0
  })
  const transcript = new Transcript({}, ['<err>'], clock, () => {})
  const console = { transcript, log: { cite() {} }, unread: [BANNER], add() {} }
  const action = { device: { name: 'board' }, match: 'Booting', forbid: ['<err>'], check: {}, unit: '', ...times }
  const broker = { clock, listen: async () => [], heardOut() {} }
  const { forbidden } = await listen(broker, { signal: new AbortController().signal }, console, action)
  expect(forbidden).toMatchObject({ value: ERROR, verdict: 'FAIL' })
})

test('a pattern that would take years is given up', async () => {
  expect(await searchLines('^(\\w+\\s?)+$', [`${'a'.repeat(80)}!`])).toBe('slow')
})

test.each([
  ['forbid: panic', 'Silence cannot pass'],
  ['match: a, pattern: b', 'one line to wait for'],
  ['pattern: "(a"', 'Unterminated group'],
  ['match: a, as: b', 'no effect without "pattern"'],
  ['match: a, quiet: 1 s', 'no effect without "forbid"'],
  ["pattern: 'v=(\\d+)', expect: at least 3 V", 'but no unit'],
])('a listen with %s is refused before it runs', (keys, message) => {
  const source = { file: 'REPORT.md', line: 1 }
  const step = { source, blocks: [{ yaml: `- { listen: board, ${keys} }`, source }] }
  const [error] = blockFaults([step], [{ name: 'board', profile: {} }])
  expect(`${error.message} ${error.next}`).toContain(message)
})
