import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { replayFile } from '../../src/main/app/inquiry/replay'
import { readCatalogue } from '../../src/main/instruments/catalogue'
import { requestsOfCheck } from '../../src/main/instruments/inquiry/check'
import { attemptsFor, requestsOf } from '../../src/main/instruments/inquiry/identify'
import { SYSTEM_CLOCK } from '../../src/main/system/clock'
import { serveInstrument } from '../support/instrument'
import { serveOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { open, STATE, until } from '../support/rig'
import { scratch } from '../support/scratch'

const RESOURCES = path.join(ROOT, 'resources')
const catalogue = await readCatalogue(RESOURCES)

async function workspace(files = {}) {
  const root = scratch({ 'STATE.md': STATE, ...files })
  const opened = await open(root, scratch())
  const confirm = async (plan: string, run: string, params: object) =>
    opened.call(run, { ...params, operator: 'Ada', confirmed: (await opened.call(plan, params)).visits })
  return {
    ...opened,
    root,
    identify: (kind, connection) => confirm('identify.plan', 'identify.run', { kind, connection }),
    check: () => confirm('profile.plan', 'profile.check', { device: 'd' }),
  }
}
const benchOf = (connection: string, profile: string) => ({
  'bench.yaml': `version: 1\ndevices:\n  d: { profile: ./p.yaml, ${connection} }\n`,
  'p.yaml': `version: 1\n${profile}`,
})

test('an instrument is identified with no approval, by the one query that was confirmed and signed', async () => {
  let identity = 'RIGOL TECHNOLOGIES,DP832,DP8C1,00.01.16'
  const { port, received } = await serveOnLan(() => identity)
  const { call, identify, ledger, state } = await workspace()
  const target = { kind: 'visa', connection: `TCPIP::127.0.0.1::${port}::SOCKET` }
  const { visits } = await call('identify.plan', target)
  expect(visits).toEqual([
    { connection: `TCP 127.0.0.1:${port}`, unit: `tcp 127.0.0.1:${port}`, requests: ['"*IDN?\\n"'] },
  ])
  for (const other of [[], [{ ...visits[0], requests: [] }], [{ ...visits[0], unit: 'tcp 127.0.0.1:1' }]])
    await expect(call('identify.run', { ...target, confirmed: other })).rejects.toThrow(
      'has changed since it was shown',
    )
  expect(received).toEqual([])

  const { found } = await identify('tcp', { host: '127.0.0.1', port: String(port) })
  expect(found).toMatchObject({ identity, profile: 'rigol-dp800', connection: { port: String(port) } })
  expect(received).toEqual(['*IDN?'])
  expect((await ledger()).at(-1)).toMatchObject({ type: 'inquiry', operator: 'Ada', visits })
  expect((await state()).bench.state).toBe('IDLE')

  const byResource = (await identify(target.kind, target.connection)).found
  expect(byResource.connection).toEqual({ resource: target.connection })

  identity = 'ACME,PS30,1,1.0'
  const unknown = (await identify(target.kind, target.connection)).found
  expect(unknown).toMatchObject({ profile: null, alternatives: expect.arrayContaining(['scpi-supply']) })
  identity = '3.30,0.12,25.0,1'
  expect(await identify(target.kind, target.connection)).toMatchObject({
    found: null,
    tried: [expect.stringContaining('no known identity')],
  })
})

test('what is left open is tried in turn, the most usual first', async () => {
  const planned = (kind, connection) =>
    Promise.all(
      attemptsFor({ kind, connection }, catalogue).map(async (attempt) => [
        attempt.target.connection.baud ?? attempt.target.connection.port ?? attempt.target.kind,
        await requestsOf(attempt, SYSTEM_CLOCK),
      ]),
    )
  const [first, ...others] = await planned('serial', { path: 'COM4' })
  expect([first[0], first[1].slice(0, 3)]).toEqual(['9600', ['"*IDN?\\n"', '"*IDN?\\r\\n"', '"*IDN?"']])
  expect(others.map(([baud]) => baud)).toContain('115200')
  expect(await planned('serial', { path: 'COM4', baud: '4800' })).toHaveLength(1)
  const ways = (await planned('tcp', { host: 'scope' })).map(([way]) => way)
  expect([ways[0], ways.includes('5555'), ways.at(-1)]).toEqual(['5025', true, 'vxi11'])
})

test(...needs('a supply that takes no line end is found, with its baud rate', 'pty'), async () => {
  const korad = serveInstrument(() => {})
  onTestFinished(korad.close)
  const identifying = (await workspace()).identify('serial', { path: korad.path })
  await until(() => korad.partial() === '*IDN?')
  korad.say('KORAD KA3005P V5.8 SN:01')
  expect((await identifying).found).toMatchObject({ profile: 'korad-ka3005p', connection: { baud: '9600' } })
})

test("a check of any built-in profile would send no setting's or switch's command", async () => {
  for (const { name, profile } of catalogue) {
    const requests = await requestsOfCheck({ name, profile }, SYSTEM_CLOCK)
    expect(requests.length > 0 || profile.stream !== null, name).toBe(true)
    const acting = [...profile.operations.values()].flatMap((each) =>
      each.class === 'read'
        ? []
        : [...(each.values?.values() ?? [])].map((value) => each.send.at(-1).replace('{value}', value)),
    )
    for (const line of acting) expect(requests, name).not.toContain(JSON.stringify(line + profile.terminator))
  }
})

const DRAFT = `protocol: scpi
timeout: 400 ms
identity: { query: "*IDN?", expect: ACME }
operations:
  rail: { class: read, query: "MEAS:VOLT?", unit: V }
  heat: { class: read, query: "TEMP?", unit: °C }
  pair: { class: read, query: "BOTH?", unit: V }
  mode: { class: actuate, send: "MODE {value}", readback: "MODE?", values: { on: RUN, off: HALT } }
  typo: { class: read, query: "CURRR?", unit: A }
`

test('a check shows the bytes and names each key, and its transcript tests the mended profile with no device', async () => {
  const errors = []
  const replies = { '*IDN?': 'ACME,1', 'MEAS:VOLT?': '3.301', 'TEMP?': 'T=25.5', 'BOTH?': '1.5\n2.5', 'MODE?': 'STOP' }
  const unit = await serveOnLan((line) =>
    line === 'SYST:ERR?'
      ? (errors.shift() ?? '0,"None"')
      : (replies[line] ?? void errors.push('-113,"Undefined header"')),
  )
  const { root, call, check, state } = await workspace(benchOf(unit.connection, DRAFT.replace('400 ms', '1500 ms')))
  const { candidate } = (await state()).gate
  const [{ requests }] = (await call('profile.plan', { device: 'd' })).visits
  const { ok, reads, transcript } = await check()
  expect(new Set(unit.received.map((line) => JSON.stringify(`${line}\n`)))).toEqual(new Set(requests))
  expect(reads[1]).toMatchObject({ value: '3.301 V', traffic: [{ sent: '"MEAS:VOLT?\\n"', received: '"3.301\\n"' }] })
  const advice = reads.flatMap(({ name, surprise }) =>
    surprise ? [[name, `${surprise.message} ${surprise.next}`]] : [],
  )
  expect([ok, Object.fromEntries(advice)]).toEqual([
    false,
    {
      heat: expect.stringContaining('"reply"'),
      pair: expect.stringContaining('"lines"'),
      mode: expect.stringContaining('"values"'),
      typo: expect.stringMatching(/-113.*"query"/),
    },
  ])
  expect((await state()).gate.candidate).toBe(candidate)

  unit.unplug()
  const file = path.join(root, transcript)
  const replayed = (profile: string) => {
    writeFileSync(path.join(root, 'p.yaml'), `version: 1\n${profile}`)
    return replayFile(root, RESOURCES, file)
  }
  const mended = DRAFT.replace('400 ms', '1500 ms')
    .replace('"TEMP?",', '"TEMP?", reply: "T={value}",')
    .replace('"BOTH?",', '"BOTH?", line: 2,')
    .replace('HALT', 'STOP')
    .replace(/ {2}typo.*\n/, '')
  const again = await replayed(mended)
  expect([again.ok, again.reads.map(({ value }) => value)]).toEqual([
    true,
    ['ACME,1', '3.301 V', '25.5 °C', '2.5 V', 'off'],
  ])
  const broken = await replayed(mended.replace('"MEAS:VOLT?",', '"MEAS:VOLT?", scale: 10,').replace('TEMP?', 'T?'))
  expect(broken.reads.flatMap(({ surprise }) => surprise?.message ?? [])).toEqual([
    'It gave "3.301 V" on the device, and gives "33.01 V" now.',
    'The transcript has no answer to "T?\\n".',
  ])
  writeFileSync(file, readFileSync(file, 'utf8').replace('"version": 1', '"version": 2'))
  await expect(replayed(mended)).rejects.toThrow('reads version 1')
})

test('a port that speaks Telnet is pointed to RFC 2217', async () => {
  const server = createServer((socket) => {
    socket.on('error', () => {}).on('data', () => socket.write(Buffer.from('fffb03fffd2c', 'hex')))
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const { port } = server.address() as { port: number }
  const { tried } = await (await workspace()).identify('tcp', { host: '127.0.0.1', port: String(port) })
  expect(tried).toEqual([expect.stringContaining(`rfc2217://127.0.0.1:${port}`)])
})

test.each([
  ['unit: V', 'Q\r\n3.7 V\r\n\x1b[1m$ \x1b[m', '"echo: true"'],
  ['unit: °C, reply: "{value} F"', '77.0 F', '"scale" and "offset"'],
])('a check of %s shows %j as text, and says what to change', async (keys, reply, advice) => {
  const unit = await serveOnLan(() => reply)
  const profile = `protocol: lines\noperations: { x: { class: read, query: Q, ${keys} } }`
  const [{ surprise, traffic }] = (await (await workspace(benchOf(unit.connection, profile))).check()).reads
  expect(surprise.next).toContain(advice)
  expect(traffic[0].received).toBe(JSON.stringify(`${reply}\n`))
})

test('another instrument gets nothing after its identity, and Stop ends a check', async () => {
  let identity = 'OTHER,1'
  const unit = await serveOnLan((line) => (line === '*IDN?' ? identity : undefined))
  const { root, check, call } = await workspace(benchOf(unit.connection, DRAFT))
  expect(await check()).toMatchObject({ ok: false, untried: ['rail', 'heat', 'pair', 'mode', 'typo'] })
  expect(unit.received.splice(0)).toEqual(['*IDN?'])

  identity = 'ACME,1'
  writeFileSync(path.join(root, 'p.yaml'), `version: 1\n${DRAFT.replace('400 ms', '100 s')}`)
  const checking = check().catch(({ code }) => code)
  await until(() => unit.received.includes('MEAS:VOLT?'))
  await call('bench.stop')
  expect([await checking, unit.received]).toEqual(['stopped', ['*IDN?', 'MEAS:VOLT?']])
})

test("an agent gets the schema's keys, and is told what is wrong with its draft", async () => {
  const root = scratch({ 'p.yaml': `version: 1\n${DRAFT}`, 'bad.yaml': 'version: 1\nprotocol: scpi\nbaud: 9600\n' })
  const { call } = await open(root, scratch())
  const tool = (input) => call('agent.call', { session: 'a', tool: 'draft_profile', input })
  const { keys, manual } = (await tool({})).data
  expect(keys).toEqual(expect.arrayContaining(['identity.query: text (required)', 'operations.NAME.readback: text']))
  expect(manual).toContain('## An operation')

  const examples = [
    { operation: 'rail', reply: '3300 mV' },
    { operation: 'heat', reply: 'T=25.5' },
  ]
  const { status, data, next_actions } = await tool({ file: 'p.yaml', examples })
  expect([status, data.examples[0].value]).toEqual(['warning', '3.3 V'])
  expect(next_actions.join('\n')).toMatch(/no "safe" list[^]*heat: .*"reply"/)
  expect(data.operations[3].wire).toEqual(['MODE RUN', 'MODE HALT', 'SYST:ERR?', 'MODE?'])
  expect((await tool({ file: 'bad.yaml' })).summary).toMatch(/bad.yaml:3.*"baud" is not a key/)
  expect((await tool({ file: '../outside.yaml' })).status).toBe('error')
})
