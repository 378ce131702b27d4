import type { Procedures } from '../../shared/model/procedure'
import type { Run, StepRun } from '../../shared/model/run'
import type { Bench } from '../bench/bench'
import { isTroubled } from '../gate/safety'
import type { Course, Start } from './course'
import { devicesOf, type PlannedStep } from './plan'

/**
 * A run is simulated if any device that it reaches is. One that reaches none is, if any on the bench is.
 * It also turns into a simulation when a command in a step's prose is lent a simulator.
 */
function isSimulated({ wiring }: Bench, { devices, steps, shutdown }: Course): boolean {
  const used = devicesOf([...steps, ...shutdown])
  return (devicesOf(steps).length ? used : devices).some((device) => wiring.isSimulated(device))
}

/** `bearing` has the keys of the steps that bear on each requirement. */
export function newRun(
  id: string,
  start: Start,
  course: Course,
  bench: Bench,
  procedures: Procedures,
  bearing: Record<string, string[]>,
): Run {
  const sections = Object.values(procedures).flatMap((procedure) => procedure?.sections ?? [])
  const toStepRun = ({ step, number, setUp }: PlannedStep): StepRun => ({
    step,
    number,
    setUp,
    section: sections.find((section) => section.id === step.section)?.title ?? '',
    requirements: Object.keys(bearing).filter((requirement) => !setUp && bearing[requirement]?.includes(step.key)),
    attempts: [],
  })
  const rehearsal = start.rehearse ?? false
  const despite =
    start.procedure === 'validation' && isTroubled(bench.state)
      ? bench.describe(course.devices).filter(({ state }) => isTroubled(state))
      : []
  return {
    version: 1,
    id,
    procedure: start.procedure,
    status: 'running',
    startedAt: new Date(bench.broker.clock.dateMs()).toISOString(),
    rehearsal,
    simulated: rehearsal || isSimulated(bench, course),
    serial: course.unit,
    lot: start.lot,
    variant: start.procedure === 'validation' ? start.variant : undefined,
    place: course.permit.approval.setup.place,
    operator: start.operator ?? null,
    candidate: course.candidate,
    grant: rehearsal ? null : course.permit.approval.id || null,
    retryOf: start.retryOf ?? null,
    steps: course.steps.map(toStepRun),
    stepCount: course.stepCount,
    unearned: course.unearned ?? undefined,
    shutdown: course.shutdown.map(toStepRun),
    current: null,
    activity: null,
    prompt: null,
    ending: null,
    endedAt: null,
    verdict: null,
    bench: null,
    devices: [],
    trips: [],
    startedDespite: despite.map(({ name, state }) => `${name} was ${state}`),
    evidence: [],
    artifacts: [],
    recordError: null,
  }
}
