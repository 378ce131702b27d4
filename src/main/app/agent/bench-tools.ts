import { BenchError } from '../../../shared/errors'
import type { ToolInput, ToolReply } from '../../../shared/model/agent'
import { describeGateFault, describeResults } from '../../../shared/model/lease'
import { isNotApplicable, judgedNothing, NOTHING_JUDGED, type Run } from '../../../shared/model/run'
import { isGatable } from '../../bench/gated/gateway'
import { filesOf, runFolder } from '../../evidence/artifacts'
import { findDevice, findTarget } from '../../instruments/actions'
import type { Application } from '../../gate/admission'
import { Refusal } from '../../gate/approval'
import { describeMeasurement } from '../../gate/reading'
import { isTroubled } from '../../gate/safety'
import { nameOf } from '../../instruments/wire'
import { REPORT_ROLE } from '../../loop/revise-report'
import { requireSound } from '../../procedure/course'
import { allSteps, stepVerdict } from '../../procedure/run-state'
import { AGENT, openLease } from '../leases/leases'
import { Live } from '../live/live'
import { Panel } from '../live/panel'
import { LIVE_HANDLERS } from '../live/panel-api'
import { startRun } from '../runs/runs'
import { benchView } from '../status/views'
import type { AgentContext, Tools } from './tools'

const MEASUREMENTS_TOLD = 50
const OUTPUT_TOLD = 8000
const GATED_TIMEOUT_S = 600
const FIND_CAUSE =
  "Find the cause before you run it again: the artifacts have the readings, and a command's output and traffic. After a trip, first find why the reading was out. You may try things within the approval while the bench is SAFE or IDLE."

/** What the gate needs to know of the agent. It is asked when the request's turn comes, and not before. */
function agentOf({ core, turn }: AgentContext): () => Application['agent'] {
  return () => {
    turn?.signal.throwIfAborted()
    if (turn?.role === REPORT_ROLE) {
      throw new BenchError('refused', 'This turn is for the report alone.', 'Revise it from the runs that there are.')
    }
    return {
      inWorktree: turn !== null && turn.cwd !== core.site.root,
      stoppedApproval: core.loop.store.state.stoppedGrant,
    }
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
    return {
      text: step.step.prose,
      verdict: stepVerdict(step),
      notApplicable: isNotApplicable(step),
      reason: last ? last.reason : 'It was not reached.',
      measurements,
    }
  })
  const { verdict, bench, simulated, evidence, ending } = run
  const manual = allSteps(run).some(({ attempts }) => attempts.at(-1)?.outcome === 'unattended')
  return {
    status: verdict === 'PASS' && !run.recordError && (run.rehearsal || !isTroubled(bench)) ? 'success' : 'warning',
    summary: `${verdict}${simulated ? ' in simulation' : ''}. ${ending?.detail ?? ''} Bench: ${bench}. Recorded as ${evidence.join(', ') || 'nothing'}.`,
    next_actions: [
      ...(verdict === 'PASS' || (manual && ending?.cause === 'completed') ? [] : [FIND_CAUSE]),
      ...(judgedNothing(run) ? [`${NOTHING_JUDGED} Give the readings an \`expect\`.`] : []),
      ...(manual
        ? ['Only the operator can confirm a manual step. Call `task_complete` when nothing else is left.']
        : []),
    ],
    artifacts: filesOf(run),
    data: { verdict, bench, simulated, evidence, steps },
  }
}

/** `command` is how an agent in a worktree rehearses there. */
async function makeWay({ core, caller, turn }: AgentContext, rehearse: boolean, command: string): Promise<void> {
  if (rehearse && turn && turn.cwd !== core.site.root) {
    throw new BenchError(
      'input',
      'This tool rehearses the workspace, and you are in a worktree.',
      `Run \`${command}\` here.`,
    )
  }
  // What the agent has set by hand is made safe first, as a run begins from a bench at rest.
  if (!rehearse && Panel.of(core))
    await core.leave(caller, { cause: 'stop', detail: 'The agent went on to a procedure.' })
}

async function perform(
  context: AgentContext,
  { procedure = 'validation', sections, variant }: ToolInput<'rehearse'>,
  rehearse: boolean,
): Promise<ToolReply> {
  const { core, caller } = context
  await makeWay(context, rehearse, 'benchgate run --rehearse')
  const { id } = await startRun(
    core,
    { procedure, sections, variant, rehearse, attended: false, operator: 'An agent' },
    caller,
    rehearse ? undefined : agentOf(context),
  )
  const { run, bench } = core
  await bench.turn?.released
  if (run?.id !== id) throw new Error('The run was lost.')
  return runReply(run)
}

async function runGated(context: AgentContext, input: ToolInput<'run_gated'>): Promise<ToolReply> {
  const { core, caller } = context
  const { command, rehearse = false, timeout_s: timeoutS = GATED_TIMEOUT_S } = input
  await makeWay(context, rehearse, 'benchgate lease --rehearse')
  const approved = rehearse ? undefined : core.ledger.state.newest?.approval.devices.map(({ name }) => name)
  const all = requireSound(await core.refresh()).setup.devices.filter(isGatable)
  const devices = input.devices ?? all.map(({ name }) => name).filter((name) => approved?.includes(name) ?? true)
  const request = { command, devices, gated: true, rehearse, timeoutMs: timeoutS * 1000, operator: AGENT }
  const { id } = await openLease(core, request, caller, agentOf(context))
  const { lease } = core
  if (lease?.view.id !== id) throw new Error('The command was lost.')
  await core.bench.turn?.released
  const { exitCode, fault, output, traffic, evidence, confined, results = null } = lease.view
  const bench = benchView(core).state
  const ended = exitCode === null ? `It was stopped, or did not end within ${timeoutS} s.` : `Exit code ${exitCode}.`
  const isSound = rehearse || !isTroubled(bench)
  return {
    status: exitCode === 0 && !fault && !results?.shortfalls.length && isSound ? 'success' : 'warning',
    summary: `${fault ? describeGateFault(fault) : ended}${results ? ` ${describeResults(results)}` : ''}${rehearse ? ' That was in simulation.' : ''} Bench: ${bench}.`,
    next_actions: fault?.refused ? ['Correct the code or the profile. Do not look for another way to the device.'] : [],
    artifacts: [runFolder(id)],
    data: {
      exitCode,
      fault,
      results,
      bench,
      confined,
      evidence,
      output: output.slice(-OUTPUT_TOLD),
      traffic: [
        ...(traffic.length > MEASUREMENTS_TOLD ? ['The earlier traffic is in the artifacts.'] : []),
        ...traffic.slice(-MEASUREMENTS_TOLD).map(({ link, direction, text }) => `${link}, ${direction}: ${text}`),
      ],
    },
  }
}

export const BENCH_TOOLS: Tools<'rehearse' | 'run_gated' | 'run_procedure' | 'device_operation'> = {
  rehearse: (context, input) => perform(context, input, true),
  run_gated: runGated,
  run_procedure: (context, input) => perform(context, input, false),
  device_operation: async (context, { device: name, operation: wanted, value }) => {
    const { core, caller } = context
    const { setup, candidate } = requireSound(await core.refresh())
    const held = Panel.of(core)?.access.permit.approval.terms
    if (held && held !== candidate.terms) await core.leave(caller, { cause: 'stop', detail: 'A profile was changed.' })
    const device = findDevice(name, setup.devices)
    const target = findTarget(wanted, { devices: [device], self: device })
    const { operation } = target
    const hand = { core, caller, agent: agentOf(context) }
    const params = { device: device.name, operation: operation.name }
    const reads = value === undefined && (operation.class === 'read' || operation.takesValue)
    if (operation.class === 'raw') throw new Refusal('raw', `${nameOf(target)} is for operators only.`, '')
    if (value !== undefined) await LIVE_HANDLERS['panel.set'](hand, { ...params, value: String(value) })
    else await LIVE_HANDLERS[reads ? 'panel.read' : 'panel.do'](hand, params)

    const reading = value === undefined ? Live.of(core).readings.get(nameOf(target)) : undefined
    if (reads && (!reading || reading.value === null)) {
      throw new BenchError('reply', reading?.reason ?? `${nameOf(target)} gave no reading.`, 'Check the profile.')
    }
    const bench = benchView(core).state
    const simulated = core.bench.wiring.isSimulated(device)
    const done = reading
      ? describeMeasurement(reading)
      : `${nameOf(target)} was ${value === undefined ? 'carried out' : `set to ${value}`}`
    return {
      summary: `${done.replace(/\.$/, '')}${simulated ? ' (simulated)' : ''}. Bench: ${bench}.`,
      next_actions:
        bench === 'LIVE'
          ? ['Call `run_procedure` with "shutdown" when you are done. The safe lists also run when you exit.']
          : [],
      data: { value: reading?.value ?? null, unit: operation.unit, bench, simulated },
    }
  },
}
