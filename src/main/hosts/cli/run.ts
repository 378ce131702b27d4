import type { Params } from '../../../shared/api'
import { call } from '../../../shared/call'
import { BenchError, describeFailure } from '../../../shared/errors'
import { rowOf } from '../../../shared/model/bench'
import { labelAt } from '../../../shared/model/places'
import type { ProcedureKind } from '../../../shared/model/procedure'
import type { Prompt, Run } from '../../../shared/model/run'
import { stepsIn } from '../../procedure/draft-approval'
import { allSteps } from '../../procedure/run-state'
import type { Attachment } from '../attach'
import { onProcessEnd } from '../process-end'
import { isTroubled } from '../../gate/safety'
import { confirmUnsafeStart, type Context, EXIT, type ExitCode, loginName, tellingOfWaits } from './context'
import { LeaseRelay } from './lease'
import { answerFor } from './prompting'
import { Narrator, runJson, runLines } from './run-report'
import { describeSteps } from './steps'
import type { Terminal } from './terminal'

const TICK_MS = 1000

export interface RunOptions {
  procedure: ProcedureKind
  rehearse?: boolean
  unattended?: boolean
  section?: string[]
  serial?: string
  lot?: string
  variant?: string
  each?: boolean
  operator?: string
  from?: string
  place?: string[]
  places?: string
}

/** `b1`, or with its unit's serial number `b1=SN001`. */
export function splitPlace(written: string): { name: string; serial?: string } {
  const [name = '', ...serial] = written.split('=')
  return { name, serial: serial.length ? serial.join('=') : undefined }
}

async function attend(
  workspace: Attachment,
  terminal: Terminal,
  run: Run,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<void> {
  const step = allSteps(run)[run.current ?? 0]?.step
  while (step && !signal.aborted) {
    const answer = await answerFor(terminal, prompt, step, signal)
    if (signal.aborted) return
    const reply = await (!answer
      ? workspace.invoke('bench.leave', { cause: 'closed' })
      : answer.kind === 'command'
        ? workspace.invoke('run.command', { prompt: prompt.id, command: answer.command })
        : workspace.invoke('run.answer', { prompt: prompt.id, answer }))
    if (reply.ok) return
    terminal.say(`    ${describeFailure(reply.error)}`)
  }
}

/** Starts a run, and follows it to its end. */
async function follow(workspace: Attachment, terminal: Terminal, start: Params<'run.start'>): Promise<Run> {
  const narrator = new Narrator(terminal)
  const relay = new LeaseRelay(workspace, terminal, start.attended)
  const { id } = await tellingOfWaits(workspace, terminal, call(workspace, 'run.start', start))
  let asking: { prompt: string | undefined; withdrawn: AbortController } | null = null
  let latest: Run | null = null
  const narrates = !terminal.json || start.attended
  const ticking = setInterval(() => latest && narrates && narrator.tellProgress(latest), TICK_MS)
  let unsubscribe = (): void => {}
  return new Promise<Run>((resolve, reject) => {
    const see = (run: Run): void => {
      if (run.id !== id) return
      latest = run
      const { prompt } = run
      relay.isAsking = prompt !== null
      const isNew = asking?.prompt !== prompt?.id
      if (isNew) asking?.withdrawn.abort()
      if (narrates) narrator.tell(run)
      if (isNew) asking = { prompt: prompt?.id, withdrawn: new AbortController() }
      if (isNew && prompt && asking) attend(workspace, terminal, run, prompt, asking.withdrawn.signal).catch(reject)
      if (run.status === 'ended') resolve(run)
    }
    unsubscribe = workspace.subscribe((update) => {
      if (update.topic === 'run' && update.value) see(update.value)
      if (update.topic === 'lease' && update.value?.run === id) relay.see(update.value)
    })
    call(workspace, 'run.read', { id }).then(see, reject)
    void workspace.lost.then(() => call(workspace, 'run.read', { id })).catch(reject)
  }).finally(() => {
    clearInterval(ticking)
    unsubscribe()
  })
}

async function startOf(workspace: Attachment, terminal: Terminal, options: RunOptions): Promise<Params<'run.start'>> {
  const { procedure, rehearse, lot, variant, section: sections } = options
  const { name: place, serial = options.serial } = options.place?.map(splitPlace)[0] ?? {}
  const attended = terminal.interactive && !options.unattended
  const start: Params<'run.start'> = { procedure, rehearse, serial, lot, variant, place, sections, attended }
  start.operator = options.operator ?? (attended ? loginName() : undefined)
  if (procedure === 'validation' && !rehearse)
    start.confirmUnsafe = await confirmUnsafeStart(workspace, terminal, attended)
  if (options.from === undefined && procedure !== 'rollback') return start

  const { project, gate } = await call(workspace, 'workspace.state', {})
  const { steps = [] } =
    (procedure === 'validation' || rehearse ? project.procedures[procedure] : project.endings[procedure]) ?? {}
  start.from = steps[Number(options.from) - 1]?.key
  if (options.from !== undefined && !start.from) {
    throw new BenchError('input', `There is no step ${options.from}.`, 'See `benchgate procedures` for the numbers.')
  }
  if (procedure === 'rollback' && attended && !rehearse && gate.grant && gate.grant.status !== 'live') {
    const wanted = sections ? stepsIn(project.endings.rollback, sections).steps : steps
    terminal.say(
      ...describeSteps(
        wanted.slice(
          Math.max(
            0,
            wanted.findIndex(({ key }) => key === start.from),
          ),
        ),
      ),
    )
    start.confirmLapsed = await terminal.confirm('The approval no longer stands. Roll back as it was approved?')
  }
  return start
}

/** Takes the operator's word on what Benchgate could not read back. */
async function confirmSafe(workspace: Attachment, terminal: Terminal, run: Run, signal: AbortSignal): Promise<Run> {
  const unsure = run.devices.filter(({ state }) => isTroubled(state))
  if (unsure.length === 0 || signal.aborted) return run
  terminal.say(...unsure.map(({ name, detail }) => `!!! ${name}: ${detail}`))
  const devices = unsure.map(({ name }) => name)
  if (!(await terminal.confirm(`Is ${devices.join(' and ')} safe now?`, signal))) return run
  const rows = [...devices, ...devices.map((name) => labelAt(name, run.place))]
  const bench = await call(workspace, 'bench.confirm', { operator: run.operator ?? loginName(), devices: rows })
  const updated = run.devices.map((device) => ({
    ...device,
    ...rowOf(bench, device.name, run.place),
  }))
  return { ...run, bench: bench.state, devices: updated }
}

/** Has the bench made safe when the process is told to end. The signal aborts then. */
export function leaveAtEnd(workspace: Attachment): AbortSignal {
  const ending = new AbortController()
  onProcessEnd(async (cause) => {
    ending.abort()
    await workspace.invoke('bench.leave', { cause })
  })
  return ending.signal
}

async function carryOut(
  workspace: Attachment,
  terminal: Terminal,
  start: Params<'run.start'>,
  ending: AbortSignal,
): Promise<Run> {
  const ended = await follow(workspace, terminal, start)
  return start.attended && !ended.rehearsal ? confirmSafe(workspace, terminal, ended, ending) : ended
}

export async function runOnce(
  workspace: Attachment,
  terminal: Terminal,
  options: RunOptions,
  ending: AbortSignal,
): Promise<Run> {
  return carryOut(workspace, terminal, await startOf(workspace, terminal, options), ending)
}

export function exitOf({ ending, rehearsal, bench, verdict, recordError }: Run): ExitCode {
  if (ending?.cause === 'refused') return EXIT.refused
  const leftUnsafe = !rehearsal && isTroubled(bench)
  return verdict === 'PASS' && !leftUnsafe && !recordError ? EXIT.good : EXIT.notPassed
}

export function run(context: Context, options: RunOptions): Promise<ExitCode> {
  const { terminal } = context
  return context.attached('run', async (workspace) => {
    const start = await startOf(workspace, terminal, options)
    const ended = await carryOut(workspace, terminal, start, leaveAtEnd(workspace))
    const places = ended.place ? (await call(workspace, 'workspace.state', {})).bench.places : []
    terminal.result(runJson(ended), [...runLines(ended), ...places.map(({ detail }) => `  ${detail}`)])
    return exitOf(ended)
  })
}
