import { createWriteStream, type WriteStream } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { finished } from 'node:stream/promises'
import { stripVTControlCharacters } from 'node:util'
import type { LeaseView } from '../../../shared/model/lease'
import type { Access } from '../access'
import type { Broker } from '../broker'
import type { Handover } from '../wiring'
import type { Device } from '../../instruments/model'
import { MIRROR_FOLDER } from '../../ledger/mirror'
import type { Log } from '../../ledger/state'
import { type RunningCommand, startCommand } from '../../system/command'
import type { Confinement } from '../../system/linux-sandbox'
import { abortable, MAX_DELAY_MS } from '../../system/time'
import { writableInside } from '../../system/paths'
import type { Guardian } from '../guardian'
import { Results } from './results'
import { openTap, type Tap } from './tap'

export const DEFAULT_GRACE_MS = 5000
const SHOWN_CHARS = 65_536
const MAX_LOG_CHARS = 100 * 2 ** 20
const END_OF_INPUT = '\x04'

export interface LeaseTerms {
  /** Null holds the devices until the lease is released. */
  command: string | string[] | null
  devices: Device[]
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
  /** Paths from the workspace's root. */
  files: string[]
  notes: string[]
}

export interface LeaseContext {
  root: string
  stationHome: string
  /** Where its output and results go, from the workspace's root. */
  folder: string
  attended: boolean
  confined: boolean
  broker: Broker
  log: Log
  access: Access
  guardian: Guardian | null
  changed(): void
}

/** One link, with all the devices on it. */
interface Lent {
  device: Device
  devices: Device[]
  handover: Handover
  tap: Tap | null
}

export const commandText = (command: LeaseTerms['command']): string | null =>
  Array.isArray(command) ? command.join(' ') : command
const variableOf = ({ name }: Device): string => `BENCHGATE_PORT_${name.toUpperCase().replace(/[^A-Z0-9]/g, '_')}`

/** Devices in the hands of one of the project's own commands. It ends with the command, or when its signal aborts. */
export class Lease {
  readonly view: LeaseView
  private readonly lent: Lent[] = []
  private running: RunningCommand | null = null
  private output: WriteStream | null = null

  constructor(
    id: string,
    run: string | null,
    private readonly terms: LeaseTerms,
    private readonly context: LeaseContext,
  ) {
    const idle = {
      devices: [],
      confined: context.confined,
      tapped: false,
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
    const { root, folder, access } = this.context
    let results: Results
    let timedOut = false
    try {
      const directory = await writableInside(root, folder)
      results = await abortable(this.prepare(directory), access.signal)
      await this.lend(directory)
      if (this.terms.command === null) await abortable(new Promise(() => {}), access.signal).catch(() => {})
      else timedOut = await this.run(this.terms.command, directory)
    } finally {
      await Promise.allSettled(
        this.lent.map(({ tap, handover }) => Promise.resolve(tap?.close()).finally(handover.release)),
      )
      returned()
    }
    if (this.output) await finished(this.output.end())
    const { files, left } = await results.collect(folder)
    const notes = left ? [`${left} more result files were not collected.`] : []
    return { exitCode: this.view.exitCode, timedOut, confined: this.view.confined, files, notes }
  }

  private async prepare(directory: string): Promise<Results> {
    await mkdir(path.join(directory, 'results'), { recursive: true })
    return Results.watch(this.context.root, this.terms.collect)
  }

  private async lend(directory: string): Promise<void> {
    const { broker, log, access, changed } = this.context
    const { id, command, confined } = this.view
    for (const device of this.terms.devices) {
      if (this.lent.some(({ devices }) => devices.includes(device))) continue
      const handover = await broker.handOver(access, device)
      this.lent.push({ device, devices: broker.onLink(access, device), handover, tap: null })
    }
    const devices = this.lent.flatMap((lent) => lent.devices.map(({ name }) => name))
    await abortable(
      log.append({ type: 'lease', grant: access.permit.grant.id, lease: id, command, devices, confined }),
      access.signal,
    )
    for (const lent of this.lent) {
      const { name, connection } = lent.device
      // A simulator has no port of its own, so a tap is its only way out.
      const tapped = connection.kind === 'simulator' || (this.terms.tap && connection.kind === 'serial')
      if (tapped) lent.tap = await openTap(lent.handover.connect, path.join(directory, `${name}-traffic.csv`))
    }
    this.view.tapped = this.lent.some(({ tap }) => tap)
    this.view.devices = this.lent.flatMap(({ devices, handover, tap }) => {
      const port = tap && !(confined && handover.port) ? tap.path : handover.port
      return devices.map((device) => ({ name: device.name, port, variable: port && variableOf(device) }))
    })
    changed()
  }

  private confinement(): Confinement {
    const { root, stationHome } = this.context
    const nodes = this.lent.flatMap(({ device: { connection }, handover: { nodes, port }, tap }) => {
      const real = tap ? [{ from: tap.path, at: port ?? tap.path }] : nodes.map((node) => ({ from: node, at: node }))
      // A link such as /dev/serial/by-id/… is not in the sandbox's /dev.
      const alias =
        'path' in connection && connection.path?.startsWith('/dev/') && connection.path !== port && connection.path
      return alias && port ? [...real, { from: tap?.path ?? port, at: alias }] : real
    })
    // Toolchains keep their caches in the home folder.
    const writable = [os.homedir(), '/tmp', os.tmpdir(), root].filter((folder) => folder !== '/')
    return { nodes, writable, readOnly: [path.join(root, MIRROR_FOLDER)], hidden: [stationHome] }
  }

  /** Says whether it ran out of time. */
  private async run(command: string | string[], directory: string): Promise<boolean> {
    const { root, attended, access, changed } = this.context
    const inherited = Object.entries(process.env).filter(([name]) => !/^(BENCHGATE|ELECTRON)_/.test(name))
    const ports = this.view.devices.flatMap(({ variable, port }) =>
      variable && port ? [[variable, port] as const] : [],
    )
    const env = { ...Object.fromEntries([...inherited, ...ports]), BENCHGATE_OUT: path.join(directory, 'results') }
    this.output = createWriteStream(path.join(directory, 'output.log')).on('error', () => {})
    access.signal.throwIfAborted()
    const confinement = this.view.confined ? this.confinement() : null
    const running = await startCommand(command, { cwd: root, env, confinement, output: (text) => this.print(text) })
    this.running = running
    void this.context.guardian?.follow(running.pid, running.exited)
    if (!attended && process.platform !== 'win32') running.type(END_OF_INPUT)

    let timer: NodeJS.Timeout | undefined
    const overdue = new Promise<null>(
      (resolve) => (timer = setTimeout(resolve, this.terms.timeoutMs ?? MAX_DELAY_MS, null)),
    )
    this.view.exitCode = await abortable(Promise.race([running.exited, overdue]), access.signal).catch(() => null)
    clearTimeout(timer)
    if (this.view.exitCode !== null) return false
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
