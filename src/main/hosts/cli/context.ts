import os from 'node:os'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Method, Params, Results } from '../../../shared/api'
import { call } from '../../../shared/call'
import type { BenchView } from '../../../shared/model/bench'
import type { ProjectState, Resumable } from '../../../shared/model/project'
import { isTroubled } from '../../gate/safety'
import { attach, type Attachment, type AttachOptions } from '../attach'
import { guardianOf, type Installation } from '../host'
import { isToldToEnd, onProcessEnd } from '../process-end'
import type { Terminal } from './terminal'

const STAY_POLL_MS = 100

export const EXIT = { good: 0, notPassed: 1, badInput: 2, refused: 3 } as const
export type ExitCode = number

/** What every command is given. */
export class Context {
  constructor(
    readonly installation: Installation,
    readonly folder: string,
    readonly terminal: Terminal,
  ) {}

  get resources(): string {
    return path.join(this.installation.root, 'resources')
  }

  async attached<T>(
    use: AttachOptions['use'],
    job: (workspace: Attachment) => Promise<T>,
    unchecked = false,
  ): Promise<T> {
    const workspace = await attach(this.folder, {
      resources: this.resources,
      guardian: guardianOf(this.installation),
      use,
      unchecked,
    })
    const drives = use === 'run' || use === 'console'
    const address = drives ? await (await import('./from-afar')).showFromAfar(workspace, this) : null
    try {
      return await job(workspace)
    } finally {
      if (workspace.isAtWork()) await this.stayFor(workspace)
      await workspace.close('closed')
      await address?.close()
    }
  }

  /** A console may have joined this command and begun a run, which the command's own end must not cut short. */
  private async stayFor(workspace: Attachment): Promise<void> {
    await workspace.invoke('bench.leave', { cause: 'closed' })
    if (!workspace.isAtWork() || isToldToEnd()) return
    onProcessEnd(async () => {})
    this.terminal.say(
      'This command owns the workspace, so it stays until the work begun elsewhere ends. Ctrl+C ends both.',
    )
    while (workspace.isAtWork() && !isToldToEnd()) await delay(STAY_POLL_MS)
  }

  /** Makes one call. The workspace is not held while the operator reads and thinks. */
  call<M extends Method>(use: AttachOptions['use'], method: M, params: Params<M>): Promise<Results[M]> {
    return this.attached(use, (workspace) => call(workspace, method, params))
  }
}

export const loginName = (): string => os.userInfo().username

/** Asks whoever is at the terminal before a start on a bench that is not known to be safe. The gate refuses without it. */
export async function confirmUnsafeStart(
  workspace: Attachment,
  terminal: Terminal,
  attended: boolean,
): Promise<boolean> {
  if (!attended) return false
  const { bench, gate } = await call(workspace, 'workspace.state', {})
  if (!isTroubled(bench.state) || bench.interruption || gate.grant?.status !== 'live') return false
  terminal.say(...describeBench(bench))
  return terminal.confirm('The bench is not known to be safe. Start anyway?')
}

/** Says why a start has not been answered yet, if it is waiting for a labgrid place. */
export function tellingOfWaits<T>(workspace: Attachment, terminal: Terminal, start: Promise<T>): Promise<T> {
  let told = ''
  const unsubscribe = workspace.subscribe(({ topic, value }) => {
    const wait = topic === 'bench' ? value.places.find(({ state }) => state === 'waiting')?.detail : undefined
    if (wait && wait !== told) terminal.say(`${wait} Ctrl+C gives up.`)
    told = wait ?? told
  })
  return start.finally(unsubscribe)
}

export function describeBench({
  state,
  devices,
  interruption,
  trips = [],
  places = [],
}: Pick<BenchView, 'state' | 'devices'> & Partial<BenchView>): string[] {
  const driven = devices.filter((device) => device.state !== 'IDLE')
  return [
    `Bench: ${state}`,
    ...driven.map((device) => `  ${device.name}: ${device.state}. ${device.detail}`),
    ...trips.flatMap(({ fired }) => (fired ? [`  Tripped: ${fired.detail}`] : [])),
    ...places.map(({ detail }) => `  ${detail}`),
    ...(interruption ? ['Benchgate last ended with the bench armed. Nothing runs until `benchgate reconcile`.'] : []),
  ]
}

export function describeResume({ procedures }: ProjectState, { step, serial, lot, variant }: Resumable): string {
  const number = (procedures.validation?.steps.findIndex(({ key }) => key === step) ?? 0) + 1
  const flags = [serial && `--serial for unit ${serial}`, lot && `--lot ${lot}`, variant && `--variant ${variant}`]
  const unit = flags.some(Boolean) ? `, with ${flags.filter(Boolean).join(' and ')}` : ''
  return `The last validation ended at step ${number}. Resume it with \`benchgate run --from ${number}\`${unit}.`
}
