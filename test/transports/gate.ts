import { setTimeout as delay } from 'node:timers/promises'
import { NO_GRANT } from '../../src/main/app/approval/grants'
import { Broker } from '../../src/main/bench/broker'
import { parseSetup } from '../../src/main/instruments/setup'
import { LedgerState } from '../../src/main/ledger/state'

const PROFILE = `version: 1
protocol: lines
timeout: 4 s
identity: { query: "*IDN?", expect: "ACME" }
operations:
  output: { class: actuate, send: "OUTP {value}", values: { on: "ON", off: "OFF" } }
  rail:   { class: read, query: "MEAS:VOLT?", unit: V }
  trace:  { class: read, query: "TRAC?" }
  mute:   { class: read, query: "MUTE?" }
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

/** The device `dut`, given its connection as bench.yaml has it. With a null profile it is reached by raw bytes. */
export function deviceOf(connection: string, profile: string | null = PROFILE) {
  const text = `version: 1\ndevices:\n  dut:\n    ${connection}\n${profile ? '    profile: ./p.yaml\n' : ''}`
  const profiles = profile ? [{ reference: './p.yaml', text: profile }] : []
  return parseSetup({ bench: { file: 'bench.yaml', text }, profiles }).devices[0]
}

/** A broker with one approved device, and its ledger in memory. It needs no test runner, so it runs in the USB guest. */
export async function gate(connection: string, { profile = PROFILE as string | null, unit = '' } = {}) {
  const device = deviceOf(connection, profile)
  const key = unit || (await Broker.nominate(device.connection)).key
  const state = new LedgerState()
  const events = []
  const append = async (event) => {
    events.push(event)
    state.apply(event, new Date().toISOString())
  }
  const classes = ['read', 'write', 'actuate', 'raw']
  const grant = { ...NO_GRANT, id: 'g', classes, leases: true, devices: [{ name: 'dut', unit: key, limits: [] }] }
  await append({ type: 'grant', grant })
  const log = { state, append, note: append }
  const broker = new Broker({ log, simulate: () => null, hold: async () => async () => {}, arm: async () => {} })
  const stop = new AbortController()
  const work = { grant, purpose: 'work', signal: stop.signal }
  const safe = { grant, purpose: 'safe', signal: new AbortController().signal }
  const execute = (authority, name, command) =>
    broker.execute(authority, { device, operation: device.profile.operations.get(name), ...command }, (reply) => reply)
  return {
    ...{ key, events },
    read: (name = 'rail') => execute(work, name, { kind: 'measure' }),
    switchOn: () => execute(work, 'output', { kind: 'set', value: 'on' }),
    makeSafe: () => execute(safe, 'output', { kind: 'set', value: 'off' }),
    raw: (bytes: string | number[] | Buffer) => broker.sendRaw(work, device, Buffer.from(bytes)),
    stop: () => stop.abort(new Error('Stopped.')),
    revoke: () => append({ type: 'revocation', grant: 'g' }),
    close: () => broker.closeAll(),
    whereIs: () => Broker.whereIs(device, key),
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
