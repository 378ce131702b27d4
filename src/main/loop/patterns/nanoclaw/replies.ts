import { describeCost } from '../../../../shared/cost'
import { CLAW_COMMANDS } from '../../../../shared/model/claw'
import type { GateResult, Iteration } from '../../../../shared/model/loop'
import { pickGap } from '../../gap'
import type { ProjectSnapshot } from '../../host'
import { phaseOf } from '../../phases'
import { atGate } from '../../review-gate'
import type { ActiveLoop } from '../../active-loop'
import { lastGates } from './last-gates'

const SUMMARY_CHARS = 400
const OUTPUT_CHARS = 1500

export const HELP = Object.values(CLAW_COMMANDS).map(({ usage, does }) => usage.padEnd(12) + does)

const resultOf = ({ name, passed }: GateResult): string => `${name} ${passed ? 'passed' : 'FAILED'}`
const minutes = (ms: number): string => `${Math.round(ms / 60_000)} min`

export function tellGates(gates: GateResult[]): string[] {
  if (gates.length === 0) return ['No gate was run. See `gates:` in loop.yaml.']
  return gates.flatMap((gate) => [
    `${resultOf(gate)}.`,
    ...(gate.passed || !gate.output ? [] : [gate.output.slice(-OUTPUT_CHARS)]),
  ])
}

export function tellIteration({ number, title, status, gates, summary, reasons }: Iteration): string[] {
  const result = [status === 'kept' ? 'not committed' : status, ...gates.map(resultOf)].join(', ')
  const details = [summary.slice(-SUMMARY_CHARS), ...reasons].filter(Boolean)
  return [
    `Iteration ${number}, "${title.slice(0, SUMMARY_CHARS)}": ${result}.`,
    ...details.map((each) => each.replace(/^/gm, '  ')),
  ]
}

export function tellStatus(loop: ActiveLoop, snapshot: ProjectSnapshot): string[] {
  const { run, store } = loop
  const last = lastGates(loop, snapshot.gate.candidate)
  const results = last?.gates.map(resultOf).join(', ') || 'none'
  const { budget, hardware } = run
  const { requirements } = snapshot.project
  const open = requirements.filter(({ status }) => status !== 'PASS').map(({ id, status }) => `${id} ${status}`)
  const { ending } = atGate(snapshot, hardware, store.state.confirmed)
  return [
    `Phase: ${phaseOf(snapshot) ?? 'none'}`,
    `Requirements: ${requirements.length - open.length} of ${requirements.length} PASS${open.length ? `; ${open.slice(0, 10).join(', ')}` : ''}`,
    `Gates: ${!last ? 'not run yet' : last.current ? results : `not run on these files; before they changed, ${results}`}`,
    `Iterations: ${budget.runs} of ${budget.maxRuns}. Time: ${minutes(budget.elapsedMs)} of ${minutes(budget.maxTimeMs)}.`,
    `Cost: ${budget.runs ? describeCost(budget.cost) : 'none yet'}; limit $${budget.maxCost.toFixed(2)}`,
    `Next: ${ending?.reason ?? pickGap(snapshot, hardware, last?.current ? last.gates : [])}`,
  ]
}
