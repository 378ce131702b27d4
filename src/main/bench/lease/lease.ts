import { createWriteStream, type WriteStream } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import { finished } from 'node:stream/promises'
import { stripVTControlCharacters } from 'node:util'
import type { GateFault, LeaseView } from '../../../shared/model/lease'
import type { Measurement } from '../../../shared/model/run'
import { labelOf } from '../../instruments/connection'
import type { Device } from '../../instruments/model'
import type { Log } from '../../ledger/state'
import { type RunningCommand, startCommand } from '../../system/command'
import { WITHHELD } from '../../system/linux-mounts'
import { writableInside } from '../../system/paths'
import { abortable, MAX_DELAY_MS } from '../../system/time'
import type { Access } from '../access'
import type { Broker } from '../broker'
import { Gateway, type GatewayPorts } from '../gated/gateway'
import { ThroughGate } from '../gated/through-gate'
import type { Guardian } from '../guardian'
import { Reporter } from '../reported/reporter'
import { Control, type ControlPorts, type Question } from './control'
import { HandedOver } from './handed-over'
import type { Holding } from './holding'
import { Ports } from './ports'
import { Results } from './results'
import { Traffic } from './traffic'

export const DEFAULT_GRACE_MS = 5000
const SHOWN_CHARS = 65_536
const MAX_LOG_CHARS = 100 * 2 ** 20
const END_OF_INPUT = '\x04'
/** The file that BENCHGATE_RESULTS names, in the folder that BENCHGATE_OUT does. */
const RESULTS_FILE = 'results.jsonl'

export interface LeaseTerms {
  /** Null holds the devices until the lease is released. */
  command: string | string[] | null
  devices: Device[]
  /** Whether Benchgate keeps the devices, and the command talks to Benchgate. */
  gated: boolean
  tap: boolean
  collect: string[] | null
  timeoutMs: number | null
  graceMs: number
}

export interface LeaseOutcome {
  /** Null when there was no command, or it was cut short. */
  exitCode: number | null
  timedOut: boolean
  confined: boolean
  /** What ended a gated command at the gate. After a fault of a device, the replies that it was given are in doubt. */
  fault: GateFault | null
  /** It was gated, and had nothing from a device but its identity. */
  readNothing: boolean
  /** Paths from the workspace's root. */
  files: string[]
  /** Where in the workspace it wrote test reports. */
  reports: string[]
  notes: string[]
}

/** What the work that a command is part of is told, and asked. */
export interface LeaseHooks extends Partial<
  Pick<GatewayPorts, 'beforeDriving' | 'carriedOut' | 'finishing' | 'failed'>
> {
  /** `signal` aborts when the command has ended. */
  ask?(question: Question, signal: AbortSignal): Promise<boolean | number | string>
  /** Gets each reading and test that the command reports, judged. Some come after it was cut short. */
  reported?(measurement: Measurement): void
  /** Is told the moment that the devices are free again. */
  returned?(): void
}

export interface LeaseContext {
  root: string
  resources: string
  stationHome: string
  /** Where its output and results go, from the workspace's root. */
  folder: string
  attended: boolean
  confined: boolean
  /** Whether commands at other labgrid places may be writing to the workspace too. */
  sharesWorkspace: boolean
  broker: Broker
  log: Log
  access: Access
  guardian: Guardian | null
  hooks: LeaseHooks
  changed(): void
}

export const commandText = (command: LeaseTerms['command']): string | null =>
  Array.isArray(command) ? command.join(' ') : command

/** Devices in the hands of one of the project's own commands. It ends with the command, or when its signal aborts. */
export class Lease {
  readonly view: LeaseView
  private running: RunningCommand | null = null
  private output: WriteStream | null = null
  private reporter: Reporter | null = null
  private readonly over = new AbortController()

  constructor(
    id: string,
    run: string | null,
    private readonly terms: LeaseTerms,
    private readonly context: LeaseContext,
  ) {
    const idle = {
      devices: [],
      confined: context.confined,
      gated: terms.gated,
      tapped: false,
      traffic: [],
      trafficRows: 0,
      fault: null,
      exitCode: null,
      output: '',
      printed: 0,
      evidence: [],
    }
    this.view = {
      id,
      run,
      command: commandText(terms.command),
      status: 'running',
      startedAt: new Date().toISOString(),
      ...idle,
    }
  }

  type(text: string): void {
    this.running?.type(text)
  }

  /** `returned` is called as soon as the devices are free again, which is before the results are gathered. */
  async hold(returned: () => void): Promise<LeaseOutcome> {
    const { root, folder, access, changed } = this.context
    const { view, terms } = this
    const ports = new Ports(terms.gated && view.confined)
    let gateway: Gateway | null
    let holding: Holding | undefined
    let traffic: Traffic | undefined
    let results: Results
    let timedOut = false
    const notes: string[] = []
    try {
      const directory = await writableInside(root, folder)
      results = await abortable(this.prepare(directory), access.signal)
      traffic = new Traffic(directory, (rows, count) => {
        Object.assign(view, { traffic: rows, trafficRows: count })
        changed()
      })
      gateway = terms.gated ? this.gateway(traffic) : null
      holding = gateway ? new ThroughGate(gateway, this.context, ports) : new HandedOver(terms, this.context, traffic)
      const own = await this.lend(holding)
      if (terms.command === null) await abortable(new Promise(() => {}), access.signal).catch(() => {})
      else {
        const control = new Control({ gateway, ask: this.asking() })
        const port = await ports.serve((socket) => control.accept(socket))
        const env = { ...own, BENCHGATE_CONTROL: `127.0.0.1:${port}`, BENCHGATE_TOKEN: control.token }
        timedOut = await this.run(terms.command, directory, holding, env)
      }
    } finally {
      this.over.abort()
      await holding?.close()
      ports.close()
      returned()
      this.context.hooks.returned?.()
      await this.reporter?.close()
      notes.push(...((await traffic?.close()) ?? []))
    }
    if (this.output) await finished(this.output.end())
    const { files, left, reports, reportsLeft, written, doubts } = await results.collect(
      folder,
      this.context.sharesWorkspace,
    )
    const stopped = view.exitCode === null && !timedOut
    for (const doubt of doubts) this.reporter?.doubt(doubt)
    await this.reporter?.conclude(
      reports.map((file) => path.join(root, file)),
      reportsLeft,
      stopped,
    )
    if (left) notes.push(`${left} more result files were not collected.`)
    return {
      exitCode: view.exitCode,
      timedOut,
      confined: view.confined,
      fault: view.fault,
      readNothing: gateway !== null && gateway.devices.length > 0 && !gateway.hasRead,
      files,
      reports: written,
      notes,
    }
  }

  private asking(): ControlPorts['ask'] {
    const { hooks, access } = this.context
    const { ask } = hooks
    if (!ask) return undefined
    return async (question) => {
      // The operator sees what was reported before the question.
      await this.reporter?.catchUp()
      return ask(question, AbortSignal.any([access.signal, this.over.signal]))
    }
  }

  private async prepare(directory: string): Promise<Results> {
    await mkdir(path.join(directory, 'results'), { recursive: true })
    return Results.watch(this.context.root, this.terms.collect)
  }

  private gateway(traffic: Traffic): Gateway {
    const { broker, log, access, hooks, changed } = this.context
    return new Gateway(this.terms.devices, {
      ...hooks,
      broker,
      log,
      access,
      traffic: ({ name }, direction, bytes) => traffic.add(name, direction, bytes),
      failed: (fault) => {
        this.view.fault = fault
        hooks.failed?.(fault)
        changed()
      },
    })
  }

  /** Gives the variables that tell the command where its devices are. */
  private async lend(holding: Holding): Promise<Record<string, string>> {
    const { log, access, changed } = this.context
    const { id, command, confined, gated } = this.view
    const devices = (await holding.take()).map(labelOf)
    const entry = { grant: access.permit.approval.id, lease: id, command, devices, confined, ...(gated && { gated }) }
    await abortable(log.append({ type: 'lease', ...entry }), access.signal)
    const { env, ...shown } = await holding.offer()
    Object.assign(this.view, shown, command === null && { variables: env })
    changed()
    return env
  }

  private environment(directory: string, own: Record<string, string>): NodeJS.ProcessEnv {
    const withheld = this.view.gated && this.view.confined ? WITHHELD : /^(BENCHGATE|ELECTRON)_/
    // Windows does not mind the case of a name, and would be given two.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !withheld.test(name) && name.toUpperCase() !== 'PYTHONPATH',
    )
    const results = path.join(directory, 'results')
    return {
      ...Object.fromEntries(inherited),
      ...own,
      BENCHGATE_OUT: results,
      BENCHGATE_RESULTS: path.join(results, RESULTS_FILE),
      PYTHONPATH: [path.join(this.context.resources, 'python'), process.env.PYTHONPATH || []]
        .flat()
        .join(path.delimiter),
    }
  }

  /** Says whether it ran out of time. */
  private async run(
    command: string | string[],
    directory: string,
    holding: Holding,
    own: Record<string, string>,
  ): Promise<boolean> {
    const { root, attended, access, hooks, changed } = this.context
    const env = this.environment(directory, own)
    this.output = createWriteStream(path.join(directory, 'output.log')).on('error', () => {})
    const confinement = this.view.confined ? await holding.confinement(command, env) : null
    access.signal.throwIfAborted()
    this.reporter = new Reporter(path.join(directory, 'results', RESULTS_FILE), (each) => hooks.reported?.(each))
    const running = await startCommand(command, { cwd: root, env, confinement, output: (text) => this.print(text) })
    this.running = running
    // A gated command holds no port, so the guardian need not end it before the safe lists.
    if (!this.view.gated) void this.context.guardian?.follow(running.pid, running.exited)
    if (!attended && process.platform !== 'win32') running.type(END_OF_INPUT)

    let timer: NodeJS.Timeout | undefined
    const overdue = new Promise<null>(
      (resolve) => (timer = setTimeout(resolve, this.terms.timeoutMs ?? MAX_DELAY_MS, null)),
    )
    const exitCode = await abortable(Promise.race([running.exited, overdue]), access.signal).catch(() => null)
    clearTimeout(timer)
    if (exitCode !== null) {
      await holding.finish?.()
      this.view.exitCode = exitCode
      return false
    }
    const timedOut = !access.signal.aborted
    this.view.status = 'stopping'
    changed()
    await running.stop(this.terms.graceMs)
    return timedOut
  }

  private print(raw: string): void {
    const text = stripVTControlCharacters(raw).replaceAll('\r\n', '\n').replace(/\r$/, '').replaceAll('\r', '\n')
    const { view } = this
    if (view.printed < MAX_LOG_CHARS) this.output?.write(text)
    view.printed += text.length
    view.output = (view.output + text).slice(-SHOWN_CHARS)
    this.context.changed()
  }
}
