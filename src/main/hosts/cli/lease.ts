import { call } from '../../../shared/call'
import { describeGateFault, describeResults, type LeaseView } from '../../../shared/model/lease'
import type { Attachment } from '../attach'
import { onProcessEnd } from '../process-end'
import { isTroubled } from '../../gate/safety'
import {
  confirmUnsafeStart,
  type Context,
  describeBench,
  EXIT,
  type ExitCode,
  loginName,
  tellingOfWaits,
} from './context'
import type { Terminal } from './terminal'

export interface LeaseOptions {
  device: string[]
  command?: string
  gated?: boolean
  rehearse?: boolean
  tap?: boolean
  place?: string
  operator?: string
}

/** Shows what a leased command prints, and passes on what the operator types at it. */
export class LeaseRelay {
  /** While the run has a question open, what is typed answers that alone. */
  isAsking = false
  private following: { id: string; printed: number; over: AbortController } | null = null

  constructor(
    private readonly workspace: Attachment,
    private readonly terminal: Terminal,
    private readonly attended: boolean,
  ) {}

  see({ id, command, gated, confined, status, output, printed }: LeaseView): void {
    if (command === null) return
    if (this.following?.id !== id) {
      this.following = { id, printed: 0, over: new AbortController() }
      this.terminal.say(`    Running${gated ? ', gated' : ''}${confined ? '' : ', unconfined'}: ${command}`)
      if (this.attended) void this.passInput(id, this.following.over.signal)
    }
    this.terminal.print(output.slice(Math.max(0, output.length - (printed - this.following.printed))))
    this.following.printed = printed
    if (status === 'ended') this.following.over.abort()
  }

  private async passInput(lease: string, signal: AbortSignal): Promise<void> {
    for (let line = await this.terminal.ask('', signal); line !== null; line = await this.terminal.ask('', signal)) {
      if (!this.isAsking) await this.workspace.invoke('lease.input', { lease, text: `${line}\n` })
    }
  }
}

function describeHeld({ devices, gated, variables = {} }: LeaseView): string[] {
  if (!gated) {
    const ports = devices.map(({ name, port }) => `${name} is yours${port ? ` at ${port}` : ''}.`)
    return [...ports, 'Your program is unconfined. Ctrl+C takes the devices back.']
  }
  return [
    ...Object.entries(variables).flatMap(([name, value]) => (name === 'BENCHGATE_LINKS' ? [] : `${name}=${value}`)),
    'Open a device at one of these. The limits bind what is sent there. Ctrl+C ends it.',
  ]
}

export function lease(
  context: Context,
  { device: devices, command, gated, rehearse, tap, place, operator = loginName() }: LeaseOptions,
): Promise<ExitCode> {
  const { terminal } = context
  return context.attached('run', async (workspace) => {
    const confirmUnsafe = !rehearse && (await confirmUnsafeStart(workspace, terminal, terminal.interactive))
    const relay = new LeaseRelay(workspace, terminal, terminal.interactive)
    onProcessEnd(async (cause) => void (await workspace.invoke('bench.leave', { cause })))
    const { id } = await tellingOfWaits(
      workspace,
      terminal,
      call(workspace, 'lease.open', {
        devices,
        place,
        command,
        gated,
        rehearse,
        tap,
        operator,
        confirmUnsafe,
      }),
    )
    const ended = new Promise<void>((resolve) => {
      const see = (view: LeaseView | null): void => {
        if (view?.id === id) relay.see(view)
        if (view?.id !== id || view.status === 'ended') resolve()
      }
      workspace.subscribe((update) => update.topic === 'lease' && see(update.value))
      void call(workspace, 'workspace.state', {}).then(
        ({ lease: view }) => {
          if (view && !command) terminal.say(...describeHeld(view))
          // An update that overtook this reply has been seen already.
          if (view?.status === 'ended') see(view)
        },
        () => resolve(),
      )
    })
    await Promise.race([ended, workspace.lost])
    const { lease: view, bench } = await call(workspace, 'workspace.state', {})
    const { exitCode = null, confined = false, evidence = [], fault = null, results = null } = view ?? {}
    const recorded = evidence.length ? [`Recorded as ${evidence.join(', ')}.`] : []
    terminal.result({ exitCode, confined, evidence, fault, results, bench: bench.state }, [
      ...(results ? [...results.latest, ...results.shortfalls, describeResults(results)] : []),
      ...(fault ? [describeGateFault(fault)] : []),
      ...(command && exitCode === null && !fault ? ['The command was stopped.'] : []),
      ...(exitCode ? [`The command ended with exit code ${exitCode}.`] : []),
      ...recorded,
      ...describeBench(bench),
    ])
    const fellShort = fault || results?.shortfalls.length || (command && exitCode !== 0)
    return isTroubled(bench.state) || fellShort ? EXIT.notPassed : EXIT.good
  })
}
