import type { Run, StepRun } from '../../../shared/model/run'
import { describeMeasurement } from '../../gate/reading'
import { allSteps, stepVerdict } from '../../procedure/run-state'
import { describeBench } from './context'
import { indent, type Terminal } from './terminal'

function stepJson(stepRun: StepRun): object {
  const { step, requirements, attempts } = stepRun
  const last = attempts.at(-1)
  return {
    text: step.text,
    source: step.source,
    requirements,
    verdict: stepVerdict(stepRun),
    reached: last !== undefined,
    reason: last?.reason ?? null,
    attempts: attempts.length,
    measurements: (last?.measurements ?? []).map(
      ({ name, value, unit, verdict, marginal, limit, reason, raw, point }) => {
        return {
          name,
          value,
          unit,
          verdict,
          marginal,
          limit: limit?.text ?? null,
          reason,
          raw,
          point: point?.at ?? null,
        }
      },
    ),
    captures: last?.captures ?? [],
    leases: last?.leases ?? [],
    artifacts: attempts.flatMap(({ artifacts }) => artifacts),
  }
}

export function runJson(run: Run): object {
  const {
    id,
    procedure,
    verdict,
    bench,
    simulated,
    ending,
    candidate,
    serial,
    evidence,
    artifacts,
    devices,
    recordError,
  } = run
  const [steps, shutdown] = [run.steps.map(stepJson), run.shutdown.map(stepJson)]
  return {
    id,
    procedure,
    verdict,
    bench,
    simulated,
    ending,
    candidate,
    serial,
    evidence,
    artifacts,
    devices,
    trips: run.trips ?? [],
    recordError,
    steps,
    shutdown,
  }
}

export function runLines(run: Run): string[] {
  const { verdict, simulated, ending, evidence, artifacts, recordError, bench, devices, rehearsal } = run
  const endedEarly = ending && ending.cause !== 'completed'
  const left = rehearsal
    ? []
    : run.shutdown.filter(({ attempts }) => !attempts.length || attempts[0]?.outcome === 'unattended')
  return [
    '',
    `${verdict}${simulated ? ' in simulation' : ''}${ending && verdict !== 'PASS' ? `. ${ending.detail}` : ''}`,
    ...(evidence.length ? [`Recorded as ${evidence.join(', ')}, with ${artifacts[0]}`] : []),
    ...(recordError ? [`The record could not be written in full: ${recordError}`] : []),
    ...describeBench({ state: bench ?? 'IDLE', devices: rehearsal ? [] : devices }),
    ...(left.length
      ? ['Shutdown still to do:', ...left.map(({ step }) => `  - ${indent(step.prose).trimStart()}`)]
      : []),
    ...(endedEarly && !rehearsal && run.procedure === 'validation'
      ? ['To roll back: benchgate run --procedure rollback']
      : []),
  ]
}

/** Prints each step as it comes into focus, and its result when it has one. */
export class Narrator {
  private readonly told = new Set<string>()

  constructor(private readonly terminal: Terminal) {}

  tell(run: Run): void {
    for (const [index, { step, attempts }] of allSteps(run).entries()) {
      for (const [number, { verdict, measurements, reason, outcome }] of attempts.entries()) {
        const place =
          index < run.steps.length ? `${index + 1}/${run.steps.length}` : `Shutdown ${index - run.steps.length + 1}`
        this.once(`${index} ${number}`, () => [
          ...step.hazards.map((hazard) => `!!! ${hazard}`),
          `[${place}] ${indent(step.prose).trimStart()}`,
        ])
        if (verdict === null) continue
        this.once(`${index} ${number} ended`, () => {
          const shown = measurements.filter((each) => !each.point || each.verdict !== 'PASS')
          const swept = measurements.length - shown.length
          const lines = [
            ...shown.map(describeMeasurement),
            ...(swept ? [`${swept} readings of the sweep passed.`] : []),
          ]
          return [...lines, `${verdict}${reason && outcome !== 'ran' ? `. ${reason}` : ''}`].map((line) => indent(line))
        })
      }
    }
  }

  private once(key: string, lines: () => string[]): void {
    if (!this.told.has(key)) this.terminal.say(...lines())
    this.told.add(key)
  }
}
