// A gateway on a bench in memory, with no process, socket or disk.
import { readFileSync } from 'node:fs'
import { Bench } from '../../src/main/bench/bench'
import { Gateway } from '../../src/main/bench/gated/gateway'
import { NO_STORE, Outputs } from '../../src/main/bench/outputs/outputs'
import { pinnedSetup } from '../../src/main/instruments/setup'
import { scratchLog } from '../../src/main/ledger/state'
import { openApproval } from '../../src/main/procedure/draft-approval'
import { SYSTEM_CLOCK } from '../../src/main/system/clock'

export const builtIn = (name: string) =>
  readFileSync(new URL(`../../resources/profiles/${name}.yaml`, import.meta.url), 'utf8')

/** An approval for devices that share one link. Each is given by its keys in bench.yaml. */
export function approvalOf(profile: string, devices: Record<string, string> = { dev: '' }) {
  const entries = Object.entries(devices).map(
    ([name, more]) => `  ${name}: { profile: ./p.yaml, tcp: "127.0.0.1:1", ${more} }`,
  )
  const text = {
    bench: { file: 'bench.yaml', text: `version: 1\ndevices:\n${entries.join('\n')}\n` },
    profiles: [{ reference: './p.yaml', text: profile }],
  }
  return openApproval({
    candidate: { hash: '', terms: '' },
    setup: pinnedSetup({ setup: text }),
    procedures: {} as never,
  })
}

/** `respond` is the instrument. It is given each write, and a way to say something. */
export async function gateInMemory(approval, respond: (bytes: Buffer, say: (bytes: Buffer | string) => void) => void) {
  const log = scratchLog()
  void log.append({ type: 'grant', grant: approval })
  const received: Buffer[] = []
  let say: (bytes: Buffer | string) => void
  const connect = async ({ data }) => {
    say = (bytes) => data(Buffer.from(bytes))
    const write = async (bytes) => void (received.push(bytes), queueMicrotask(() => respond(bytes, say)))
    return { write, close: async () => {} }
  }
  const wiring = {
    linkOf: () => 'link',
    isSimulated: () => false,
    claim: async () => ({ address: 'link', simulated: false, connect, release: async () => {} }),
  }
  const outputs = new Outputs(NO_STORE, { workspace: '', store: '', pid: 0 }, true, SYSTEM_CLOCK)
  const bench = new Bench({ log, outputs, wiring: wiring as never, clock: SYSTEM_CLOCK })
  const permit = bench.admit({ purpose: 'run', candidate: { hash: '', terms: '' } })
  const { access } = bench.begin(permit as never, bench.ticket, { caller: Symbol(), obstacle: () => null })
  const { devices } = pinnedSetup(approval)
  const gateway = new Gateway(devices, { broker: bench.broker, log, access, traffic: () => {}, failed: () => {} })
  await gateway.open()
  const heard: Buffer[] = []
  const client = (name?: string) =>
    gateway.connect(gateway.links[0], devices.find((each) => each.name === name) ?? null, {
      write: (bytes) => void heard.push(bytes),
    })
  const listener = client()
  return {
    gateway,
    received,
    client,
    say: (bytes) => say(bytes),
    heard: () => Buffer.concat(heard.splice(0)),
    /** Sends the pieces on a connection of their own, and gives all that came back. */
    async tell(pieces: (string | Buffer)[], name?: string) {
      await listener.end()
      const connection = client(name)
      for (const piece of pieces) connection.receive(Buffer.from(piece))
      await connection.end()
      await new Promise(setImmediate)
      return Buffer.concat(heard.splice(0))
    },
  }
}
