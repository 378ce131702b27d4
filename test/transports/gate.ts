import { setTimeout as delay } from 'node:timers/promises'
import { Broker } from '../../src/main/bench/broker'
import { linkOf } from '../../src/main/bench/wiring'
import { admit, permitProtection } from '../../src/main/gate/admission'
import { NO_APPROVAL } from '../../src/main/gate/approval'
import { nominateNow, whereIs } from '../../src/main/instruments/discovery'
import { pinnedSetup } from '../../src/main/instruments/setup'
import { locate } from '../../src/main/instruments/transports'
import { scratchLog } from '../../src/main/ledger/state'
import { SYSTEM_CLOCK as clock } from '../../src/main/system/clock'

const PROFILE = `version: 1
protocol: lines
timeout: 4 s
identity: { query: "*IDN?", expect: "ACME" }
operations:
  output: { class: actuate, send: "OUTP {value}", values: { on: "ON", off: "OFF" } }
  rail:   { class: read, query: "MEAS:VOLT?", unit: V }
  trace:  { class: read, query: "TRAC?" }
  mute:   { class: read, query: "MUTE?", timeout: 500 ms }
safe: [{ set: output, to: off }]
`

export async function until<T>(condition: () => T | Promise<T>, ms = 50_000) {
  const deadline = performance.now() + ms
  for (;;) {
    const met = await condition()
    if (met) return met
    if (performance.now() > deadline) throw new Error(`Never came true: ${condition}`)
    await delay(10)
  }
}

function setupOf(connection: string, profile: string | null) {
  const text = `version: 1\ndevices:\n  dut:\n    ${connection}\n${profile ? '    profile: ./p.yaml\n' : ''}`
  return { bench: { file: 'bench.yaml', text }, profiles: profile ? [{ reference: './p.yaml', text: profile }] : [] }
}

/** The device `dut`, given its connection as bench.yaml has it. With a null profile it is reached by raw bytes. */
export const deviceOf = (connection: string, profile: string | null = PROFILE) =>
  pinnedSetup({ setup: setupOf(connection, profile) }).devices[0]

const release = async () => {}
const wiring = {
  linkOf,
  isSimulated: () => false,
  claim: async ({ name, connection }, unit) => ({
    ...(await locate(name, connection, unit)),
    simulated: false,
    release,
  }),
  handOver: async ({ name, connection }, unit) => ({
    ...(await locate(name, connection, unit)),
    port: null,
    nodes: [],
    release,
  }),
}

/**
 * A broker with one approved device, and its ledger in memory. No ending follows a lost link, so that a test can look at
 * the link alone. It needs no test runner, so it runs in the USB guest.
 */
export async function gate(connection: string, { profile = PROFILE as string | null, unit = '' } = {}) {
  const setup = setupOf(connection, profile)
  const [device] = pinnedSetup({ setup }).devices
  const key = unit || (await nominateNow(device.connection)).key
  const log = scratchLog()
  const { events, append } = log
  const classes = ['read', 'write', 'actuate', 'raw']
  const approval = {
    ...NO_APPROVAL,
    id: 'g',
    setup,
    classes,
    leases: true,
    devices: [{ name: 'dut', unit: key, limits: [] }],
  }
  await append({ type: 'grant', grant: approval })
  const ignore = async () => {}
  const hooks = {
    arm: ignore,
    beforeDriving: ignore,
    identified: ignore,
    lost: ignore,
    alarm: ignore,
    mayBeOn: () => false,
  }
  const broker = new Broker({ log, clock, wiring, ...hooks })
  const stop = new AbortController()
  const circumstances = {
    record: log.state.newest,
    ledgerFailure: null,
    bench: 'IDLE',
    crashed: false,
    nowMs: Date.now(),
  }
  const permit = admit({ purpose: 'hand', candidate: { hash: '', terms: '' } }, circumstances)
  const work = { permit, signal: stop.signal, real: new Set() }
  const safe = { permit: permitProtection(approval, 'safe'), signal: new AbortController().signal, real: new Set() }
  const execute = (access, name, command) =>
    broker.execute(access, { device, operation: device.profile.operations.get(name), ...command }, (reply) => reply)
  return {
    key,
    events,
    read: (name = 'rail') => execute(work, name, { kind: 'measure' }),
    switchOn: () => execute(work, 'output', { kind: 'set', value: 'on' }),
    makeSafe: () => execute(safe, 'output', { kind: 'set', value: 'off' }),
    raw: (bytes: string | number[] | Buffer) => broker.sendRaw(work, device, Buffer.from(bytes)),
    stop: () => stop.abort(new Error('Stopped.')),
    revoke: () => append({ type: 'revocation', grant: 'g' }),
    close: () => broker.close(() => false),
    whereIs: () => whereIs(device.name, device.connection, key),
    lost: () => until(() => events.find(({ type, lost }) => type === 'session-end' && lost)?.lost),
    /** The bare link, with what comes through it in hex. */
    async link() {
      const heard: string[] = []
      const losses: string[] = []
      const { connect } = await broker.handOver(work, device)
      const link = await connect({
        data: (bytes) => heard.push(bytes.toString('hex')),
        lost: (why) => losses.push(why),
      })
      return { ...link, heard, losses }
    },
  }
}

/** What the profile above expects to hear. */
export const answer = (line: string) => ({ '*IDN?': 'ACME,1', 'MEAS:VOLT?': '3.3', 'TRAC?': '1234,'.repeat(600) })[line]
