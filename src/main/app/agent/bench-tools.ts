import { BenchError } from '../../../shared/errors'
import type { ToolInput, ToolReply } from '../../../shared/model/agent'
import type { Run } from '../../../shared/model/run'
import { findDevice, findTarget } from '../../instruments/actions'
import { describeMeasurement } from '../../bench/measure'
import { nameOf } from '../../instruments/wire'
import { allSteps, stepVerdict } from '../../procedure/run-state'
import type { AgentContext, Tools } from './api'
import type { Core } from '../core/core'
import { liveGrant, Panel } from '../live/panel'
import { LIVE_HANDLERS } from '../live/panel-api'
import { requireSound } from '../core/project'
import { requireReconciled } from '../../procedure/course'
import { startRun } from '../runs/runs'
import { benchView } from '../status/views'

const MEASUREMENTS_TOLD = 50

function refusalOf(core: Core): BenchError | null {
  const grant = liveGrant(core)
  if (grant instanceof BenchError) return grant
  if (!grant.agents) return new BenchError('refused', 'The approval does not allow agents.', '')
  if (core.loop.store.state.stoppedGrant === grant.id) {
    return new BenchError(
      'refused',
      'The operator pressed Stop. An agent now needs a new approval, or a new start of the loop.',
      '',
    )
  }
  return core.bench.state === 'UNCONFIRMED' ? new BenchError('refused', 'The bench is not known to be safe.', '') : null
}

/** Runs within the change that it guards, so that it sees the same grant and candidate as the request does. */
function admission({ core, turn }: AgentContext, request: string): () => Promise<void> {
  return async () => {
    turn?.signal.throwIfAborted()
    requireReconciled(core)
    const elsewhere =
      turn && turn.cwd !== core.site.root && new BenchError('refused', 'A worktree is not the approved candidate.', '')
    const refusal = elsewhere || refusalOf(core)
    if (!refusal) return void (core.agentGrant = core.ledger.state.newest?.grant.id ?? null)
    await core.ledger.commit({ type: 'refusal', request: `${request}, by an agent`, reason: refusal.message })
    throw refusal
  }
}

function runReply(run: Run): ToolReply {
  const steps = allSteps(run).map((step) => {
    const last = step.attempts.at(-1)
    const taken = last?.measurements ?? []
    const told = [
      ...taken.filter(({ verdict }) => verdict !== 'PASS'),
      ...taken.filter(({ verdict }) => verdict === 'PASS'),
    ]
    const measurements = told.slice(0, MEASUREMENTS_TOLD).map(describeMeasurement)
    return { text: step.step.prose, verdict: stepVerdict(step), reason: last?.reason ?? null, measurements }
  })
  const { verdict, bench, simulated, evidence, ending } = run
  const manual = allSteps(run).some(({ attempts }) => attempts.at(-1)?.outcome === 'unattended')
  return {
    status:
      verdict === 'PASS' && !run.recordError && (run.rehearsal || bench !== 'UNCONFIRMED') ? 'success' : 'warning',
    summary: `${verdict}${simulated ? ' in simulation' : ''}. ${ending?.detail ?? ''} Bench: ${bench}. Recorded as ${evidence.join(', ') || 'nothing'}.`,
    next_actions: [
      ...(verdict === 'FAIL' ? ['Find the cause before you run it again.'] : []),
      ...(manual
        ? ['Only the operator can confirm a manual step. Call `task_complete` when nothing else is left.']
        : []),
    ],
    artifacts: run.artifacts,
    data: { verdict, bench, simulated, evidence, steps },
  }
}

async function perform(
  context: AgentContext,
  { procedure = 'validation', sections }: ToolInput<'rehearse'>,
  rehearse: boolean,
): Promise<ToolReply> {
  const { core, caller, turn } = context
  if (rehearse && turn && turn.cwd !== core.site.root) {
    throw new BenchError(
      'input',
      'This tool rehearses the workspace, and you are in a worktree.',
      'Run `benchgate run --rehearse` here.',
    )
  }
  const admit = rehearse ? undefined : admission(context, `The ${procedure} run`)
  // What the agent has set by hand is made safe first, as a run begins from a bench at rest.
  if (!rehearse && core.activity instanceof Panel)
    await core.leave(caller, { cause: 'stop', detail: 'The agent went on to a procedure.' })
  const { id } = await startRun(
    core,
    { procedure, sections, rehearse, attended: false, operator: 'An agent' },
    caller,
    admit,
  )
  const { run, activity } = core
  await activity?.done
  if (run?.id !== id) throw new Error('The run was lost.')
  return runReply(run)
}

export const BENCH_TOOLS: Tools<'rehearse' | 'run_procedure' | 'device_operation'> = {
  rehearse: (context, input) => perform(context, input, true),
  run_procedure: (context, input) => perform(context, input, false),
  device_operation: async (context, { device: name, operation: wanted, value }) => {
    const { core, caller } = context
    const device = findDevice(name, requireSound(await core.refresh()).setup.devices)
    const target = findTarget(wanted, { devices: [device], self: device })
    const { operation } = target
    const hand = { core, caller, admit: admission(context, nameOf(target)) }
    const params = { device: device.name, operation: operation.name }
    const reads = value === undefined && (operation.class === 'read' || operation.takesValue)
    if (operation.class === 'raw') throw new BenchError('refused', `${nameOf(target)} is for operators only.`, '')
    if (value !== undefined) await LIVE_HANDLERS['panel.set'](hand, { ...params, value: String(value) })
    else await LIVE_HANDLERS[reads ? 'panel.read' : 'panel.do'](hand, params)

    const reading = value === undefined ? core.panel.readings.get(nameOf(target)) : undefined
    if (reads && (!reading || reading.value === null)) {
      throw new BenchError('reply', reading?.reason ?? `${nameOf(target)} gave no reading.`, 'Check the profile.')
    }
    const bench = benchView(core).state
    const simulated = core.isSimulated(device)
    const done = reading
      ? describeMeasurement(reading)
      : `${nameOf(target)} was ${value === undefined ? 'carried out' : `set to ${value}`}`
    return {
      summary: `${done}${simulated ? ' (simulated)' : ''}. Bench: ${bench}.`,
      next_actions:
        bench === 'LIVE'
          ? ['Call `run_procedure` with "shutdown" when you are done. The safe lists also run when you exit.']
          : [],
      data: { value: reading?.value ?? null, unit: operation.unit, bench, simulated },
    }
  },
}
