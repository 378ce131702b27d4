import type { Params, Results } from '../../../shared/api'
import { BenchError, orThrow } from '../../../shared/errors'
import { mayPause, type Run } from '../../../shared/model/run'
import type { Ticket } from '../../bench/bench'
import { beginRehearsal, rehearsalBench } from '../../bench/station-bench'
import type { Holder } from '../../bench/turn'
import { readRun } from '../../evidence/artifacts'
import { criterionHash } from '../../evidence/requirements'
import { newRunId } from '../../evidence/run-id'
import type { Application, Permit } from '../../gate/admission'
import { pinnedSetup } from '../../instruments/setup'
import { type Course, planChosen, planCourse, requireSound, type Start } from '../../procedure/course'
import { openApproval } from '../../procedure/draft-approval'
import { newRun } from '../../procedure/new-run'
import { realPace, rehearsalPace } from '../../procedure/pace'
import type { Response } from '../../procedure/prompts'
import { describeSetUp } from '../../procedure/resume'
import type { Caller, Core } from '../core/core'
import type { Project } from '../core/project'
import { placeWanted, withPlace } from '../places/with-place'
import { requirementsOf } from '../status/verdicts'
import { ActiveRun, type Stage } from './active-run'
import { recordInterrupted } from './recovery'
import { requireFit } from './fit-answers'

/** What a simulator needs to answer a trip. */
const TRIP_READING_MS = 50

/** A run's hold on the bench. */
export class RunHolder implements Holder {
  active: ActiveRun | null = null

  constructor(readonly caller: Caller) {}

  obstacle(): BenchError {
    return new BenchError('busy', 'A run is under way.', 'Let it finish, or press Stop.')
  }
}

function stageRehearsal(core: Core, project: Project, start: Start, ticket: Ticket, holder: Holder): [Course, Stage] {
  const approval = openApproval(requireSound(project))
  const { bench, state, skip } = rehearsalBench(approval, core.simulators)
  const tripMs = Math.max(0, ...pinnedSetup(approval).trips.map(({ everyMs }) => (everyMs ?? 0) + TRIP_READING_MS))
  const pace = rehearsalPace(bench.broker.clock, skip, tripMs)
  const course = planCourse(bench, state, project, start)
  return [course, { bench, pace, ...beginRehearsal(core.bench, bench, course.permit, ticket, holder) }]
}

/** Sets a run going that has been given its bench. */
export function launch(core: Core, start: Start, course: Course, stage: Stage, holder: RunHolder): Run {
  const requirements = requirementsOf(core)
  const bearing = Object.fromEntries(requirements.flatMap(({ id, steps }) => (steps.length ? [[id, steps]] : [])))
  // A command may name any of them.
  const criteria = Object.fromEntries(requirements.map((each) => [each.id, criterionHash(each)]))
  const run = newRun(newRunId(new Date()), start, course, stage.bench, core.project.procedures, bearing)
  holder.active = new ActiveRun(core, stage, course, { run, criteria, bearing, inFlight: null }, start.attended)
  void holder.active.perform()
  return run
}

/** `agent` gives the facts of an agent that asks, once it is the request's turn. */
export async function startRun(
  core: Core,
  asked: Start,
  caller: Caller,
  agent?: () => Application['agent'],
): Promise<{ id: string }> {
  const name = placeWanted(core, asked)
  const start = { ...asked, place: undefined }
  const { bench, ledger } = core
  const shuttingDown = core.run?.procedure === 'shutdown' && core.run.status !== 'ended'
  const takesOver = start.procedure === 'shutdown' && start.attended && !start.rehearse && !shuttingDown
  if (bench.turn && takesOver) await core.halt({ cause: 'stop', detail: 'The operator went to the shutdown.' }, 'abort')
  const { ticket } = bench
  const holder = new RunHolder(caller)
  const request = `The ${start.procedure} run${agent ? ', by an agent' : ''}`

  const plan = (project: Project, place?: string): Course =>
    planCourse(bench, ledger.state, project, { ...start, place }, agent?.())
  const stageReal = async (project: Project, place: string | null): Promise<[Course, Stage]> => {
    const course = await core.cleared(request, () => plan(project, place ?? undefined))
    // The journal holds one run, so an earlier one that could not be written is written first. A shutdown cannot wait.
    await recordInterrupted(core).catch((error: unknown) => start.procedure === 'shutdown' || Promise.reject(error))
    const turn = bench.begin(course.permit, ticket, holder)
    if (agent) core.agentApproval = course.permit.approval.id
    return [course, { bench, turn, realTurn: turn, pace: realPace(bench.broker.clock) }]
  }

  const begin = (place: string | null): Promise<{ id: string }> =>
    core.change(async (project) => {
      bench.requireFree()
      const [course, stage] = await (start.rehearse
        ? core.cleared(request, () => stageRehearsal(core, project, start, ticket, holder))
        : stageReal(project, place))
      core.run = launch(core, start, course, stage, holder)
      core.sideBySide = null
      core.publisher.changed('project', 'places', 'run')
      return { id: core.run.id }
    })
  if (start.rehearse) return begin(null)
  // A run that would be refused must take no place, nor wait for one. It is planned again once it has its place.
  const admit = (): Permit => orThrow(bench.obstacle() ?? plan(core.project, name).permit)
  const optional = start.procedure === 'shutdown'
  return withPlace(core, { name, waits: !optional, optional, caller, ticket, admit }, begin)
}

export function planResume(
  { project, ledger }: Core,
  { from, variant }: Params<'run.planResume'>,
): Results['run.planResume'] {
  const { procedures, setup } = requireSound(project)
  if (!procedures.validation) return { setUp: [], unearned: null }
  const sections = ledger.state.newest?.approval.confined?.sections
  const { steps, unearned } = planChosen(procedures.validation, setup.devices, { from, sections, variant })
  return { setUp: describeSetUp(steps), unearned }
}

function requireActive({ bench }: Core): ActiveRun {
  const holder = bench.turn?.holder
  if (holder instanceof RunHolder && holder.active) return holder.active
  throw new BenchError('input', 'No run is under way.', 'Start one.')
}

export function answerPrompt(core: Core, prompt: string, answer: Response): null {
  const { prompts } = requireActive(core)
  if (core.run) requireFit(core.run, answer, core.ledger.state.runs)
  prompts.answer(prompt, answer)
  return null
}

export function pauseRun(core: Core, { paused }: Params<'run.pause'>): null {
  const { pause } = requireActive(core)
  if (paused && !(core.run && mayPause(core.run))) {
    throw new BenchError('input', 'The run is shutting down, which cannot be paused.', 'Let it finish.')
  }
  pause.set(paused)
  return null
}

export async function findRun(core: Core, { id }: Params<'run.read'>): Promise<Run> {
  return core.runs.find((run) => run.id === id) ?? readRun(core.site.root, core.ledger.state, id)
}
