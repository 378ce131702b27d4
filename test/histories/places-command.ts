// One of the project's own commands at a labgrid place. The links are lent by Benchgate's code, and the program is a model.
import { Gateway } from '../../src/main/bench/gated/gateway'
import { HandedOver } from '../../src/main/bench/lease/handed-over'
import { judgeReading } from '../../src/main/gate/reported'
import { abortable, sleep } from '../../src/main/system/time'
import type { LabProcess } from './places-station'

export const GRACE_MS = 700
const REPLY_MS = 1000
const POLL_MS = 200

/** What the rules know of a command that is running. */
export interface Command {
  place: string
  gated: boolean
  /** Aborts when it is told to end. It takes no notice, until its grace is over. */
  signal: AbortSignal
  graceMs: number
}

type Open = (
  name: string,
  hear: (bytes: Buffer) => void,
) => Promise<{ write(bytes: Buffer): unknown; close?(): unknown }>

/** Powers each supply, and reports two readings. With no command it is a notebook, which leaves them on. */
async function program({ devices, command }, open: Open, clock, killed: AbortSignal, reported) {
  let hear: (reply: string) => void = () => {}
  const links = []
  const say = (link, line: string) => (killed.throwIfAborted(), link.write(Buffer.from(`${line}\n`)))
  const ask = (link, line: string) =>
    abortable(
      new Promise<string>((resolve, reject) => {
        const cancel = clock.after(REPLY_MS, () => reject(new Error('No reply.')))
        hear = (reply) => (cancel(), resolve(reply))
        say(link, line)
      }),
      killed,
    )
  try {
    for (const { name } of devices) links.push(await open(name, (bytes) => hear(bytes.toString())))
    const isOven = devices[0].name === 'oven'
    const poll = () => sleep(POLL_MS, killed, clock).then(() => ask(links[0], isOven ? 'TEMP?' : 'OUT1?'))
    for (const link of isOven ? [] : links) {
      for (const line of ['VOLT1 5', 'OUT1 ON']) say(link, line)
      await poll()
    }
    if (command === null) return 0
    for (const link of [links[0], links.at(-1)]) {
      await poll()
      if (!isOven) reported(Number(await ask(link, 'MEAS1?')))
    }
    return 0
  } catch {
    return 1
  } finally {
    for (const link of links) link.close?.()
  }
}

/** As a lease does it, without its files. Gives the outcome. */
export async function lendAt(process: LabProcess, bench, access, terms, hooks) {
  const { broker, log } = bench
  const { clock } = broker
  const { signal } = access
  const { gated, devices, graceMs } = terms
  const outcome = { exitCode: null, timedOut: false, fault: null }
  const failed = (fault) => ((outcome.fault = fault), hooks.failed?.(fault))
  const gateway = gated ? new Gateway(devices, { ...hooks, broker, log, access, traffic() {}, failed }) : null
  const handed = new HandedOver(terms, { broker, access } as never, null)
  const command: Command = { place: access.permit.approval.setup.place, gated, signal, graceMs }
  const giveBack = bench.lend(access, gated ? [] : devices)
  try {
    await (gateway ? gateway.open() : handed.take())
    await abortable(log.append({ type: 'lease', grant: access.permit.approval.id, devices: [] }), signal)
    if (gateway) await Promise.all(devices.map(({ connection }) => broker.wiring.addressesOf(connection)))
    const { env } = await handed.offer()
    signal.throwIfAborted()

    const open: Open = async (name, hear) => {
      if (!gateway) return process.connect(Number(env[`BENCHGATE_PORT_${name.toUpperCase()}`]), { data: hear, command })
      const link = gateway.links.find(({ first }) => first.name === name)
      return { write: gateway.connect(link, link.first, { write: hear }).receive }
    }
    const reported = (value: number) =>
      hooks.reported(
        judgeReading(
          { name: 'rail', value, unit: 'V', expect: '5 V ± 2 %', warn: null, requirements: [], source: '' },
          0,
        ),
      )
    const killer = new AbortController()
    process.commands.add(command)
    const exited = program(terms, open, clock, killer.signal, reported)
    const held = terms.command === null ? new Promise<never>(() => {}) : exited
    outcome.exitCode = await abortable(held, signal).catch(() => null)
    if (outcome.exitCode === null) clock.after(graceMs, () => killer.abort())
    await exited
    process.commands.delete(command)
    if (outcome.exitCode !== null) await gateway?.finish()
    return outcome
  } finally {
    gateway?.close()
    await handed.close()
    giveBack()
    hooks.returned?.()
  }
}
