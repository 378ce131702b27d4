import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { Run, StepRun } from '../../../shared/model/run'
import { readRun } from '../../evidence/artifacts'
import { criterionHash } from '../../evidence/requirements'
import type { Journalled } from '../../procedure/journal'
import { devicesOf, type PlannedStep } from '../../procedure/plan'
import type { Response } from '../../procedure/prompts'
import { atMost } from '../../system/time'
import { ActiveRun } from './active-run'
import type { Caller, Core } from '../core/core'
import type { Project } from '../core/project'
import { recordInterrupted } from './recovery'
import { type Cleared, clearRun } from '../../procedure/course'
import { newRunId } from '../../evidence/run-id'
import { requirementsOf } from '../status/views'

type Start = Params<'run.start'>

const REFUSAL_WAIT_MS = 2000

/**
 * A run is simulated if any device that it reaches is. One that reaches none is, if any on the bench is.
 * It also turns into a simulation when a command in a step's prose is lent a simulator.
 */
function isSimulated(core: Core, { devices, steps, shutdown }: Cleared): boolean {
  const used = devicesOf([...steps, ...shutdown])
  return (devicesOf(steps).length ? used : devices).some((device) => core.isSimulated(device))
}

function beginning(core: Core, project: Project, start: Start, cleared: Cleared): Journalled {
  const requirements = requirementsOf(core).filter(({ steps }) => steps.length > 0)
  const sections = Object.values(project.procedures).flatMap((procedure) => procedure?.sections ?? [])
  const toStepRun = ({ step }: PlannedStep): StepRun => ({
    step,
    section: sections.find(({ id }) => id === step.section)?.title ?? '',
    requirements: requirements.filter(({ steps }) => steps.includes(step.key)).map(({ id }) => id),
    attempts: [],
  })
  const now = new Date()
  const rehearsal = start.rehearse ?? false
  const run: Run = {
    version: 1,
    id: newRunId(now),
    procedure: start.procedure,
    status: 'running',
    startedAt: now.toISOString(),
    rehearsal,
    simulated: rehearsal || isSimulated(core, cleared),
    serial: start.serial ?? null,
    operator: start.operator ?? null,
    candidate: cleared.candidate,
    grant: rehearsal ? null : cleared.grant.id || null,
    retryOf: start.retryOf ?? null,
    steps: cleared.steps.map(toStepRun),
    shutdown: cleared.shutdown.map(toStepRun),
    ...{ current: null, activity: null, prompt: null, ending: null, endedAt: null, verdict: null, bench: null },
    ...{ devices: [], evidence: [], artifacts: [], recordError: null },
  }
  const criteria = Object.fromEntries(requirements.map((each) => [each.id, criterionHash(each)]))
  return {
    run,
    criteria,
    bearing: Object.fromEntries(requirements.map(({ id, steps }) => [id, steps])),
    inFlight: null,
  }
}

/** `admit` is a further condition, for a caller who is not the operator. It throws its refusal. */
export async function startRun(
  core: Core,
  start: Start,
  caller: Caller,
  admit?: () => Promise<void>,
): Promise<{ id: string }> {
  const shuttingDown = core.run?.procedure === 'shutdown' && core.run.status !== 'ended'
  const takesOver = start.procedure === 'shutdown' && start.attended && !start.rehearse && !shuttingDown
  if (core.activity && takesOver)
    await core.halt({ cause: 'stop', detail: 'The operator went to the shutdown.' }, 'abort')
  const { halts } = core
  return core.change(async (project) => {
    await admit?.()
    core.requireIdle()
    let cleared: Cleared
    try {
      cleared = clearRun(core, project, start)
    } catch (error) {
      if (error instanceof BenchError && error.code === 'refused') {
        const refusal = { type: 'refusal', request: `The ${start.procedure} run`, reason: error.message } as const
        await atMost(REFUSAL_WAIT_MS, core.ledger.commit(refusal))
      }
      throw error
    }
    // The journal holds one run, so an earlier one that could not be written is written first.
    if (!start.rehearse)
      await recordInterrupted(core).catch((error: unknown) => start.procedure === 'shutdown' || Promise.reject(error))
    if (halts !== core.halts) throw new BenchError('stopped', 'Stop came before the run began.', 'Start it again.')
    const journalled = beginning(core, project, start, cleared)
    core.run = journalled.run
    core.activity = new ActiveRun(core, caller, cleared, journalled, start.attended)
    core.publisher.changed('project', 'run')
    return { id: journalled.run.id }
  })
}

export function answerPrompt({ activity }: Core, prompt: string, answer: Response): null {
  if (!(activity instanceof ActiveRun)) throw new BenchError('input', 'No run is under way.', 'Start one.')
  activity.answer(prompt, answer)
  return null
}

export async function findRun({ run, site, ledger }: Core, { id }: Params<'run.read'>): Promise<Run> {
  return run?.id === id ? run : readRun(site.root, ledger.state, id)
}
