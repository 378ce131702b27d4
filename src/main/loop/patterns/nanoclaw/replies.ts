import { describeCost } from '../../../../shared/cost'
import { CLAW_COMMANDS } from '../../../../shared/model/claw'
import type { CodeCheckResult, Iteration } from '../../../../shared/model/loop'
import { pickGap } from '../../gap'
import type { ProjectSnapshot } from '../../host'
import { phaseOf } from '../../phases'
import { loopVerdict } from '../../verdict'
import type { ActiveLoop } from '../../active-loop'
import { lastCodeChecks } from './last-code-checks'

const SUMMARY_CHARS = 400
const OUTPUT_CHARS = 1500

export const HELP = Object.values(CLAW_COMMANDS).map(({ usage, does }) => usage.padEnd(12) + does)

const resultOf = ({ name, passed }: CodeCheckResult): string => `${name} ${passed ? 'passed' : 'FAILED'}`
const minutes = (ms: number): string => `${Math.round(ms / 60_000)} min`

export function tellCodeChecks(codeChecks: CodeCheckResult[]): string[] {
  if (codeChecks.length === 0) return ['No code check was run. See `gates:` in loop.yaml.']
  return codeChecks.flatMap((codeCheck) => [
    `${resultOf(codeCheck)}.`,
    ...(codeCheck.passed || !codeCheck.output ? [] : [codeCheck.output.slice(-OUTPUT_CHARS)]),
  ])
}

export function tellIteration({ number, title, status, gates: codeChecks, summary, reasons }: Iteration): string[] {
  const result = [status === 'kept' ? 'not committed' : status, ...codeChecks.map(resultOf)].join(', ')
  const details = [summary.slice(-SUMMARY_CHARS), ...reasons].filter(Boolean)
  return [
    `Iteration ${number}, "${title.slice(0, SUMMARY_CHARS)}": ${result}.`,
    ...details.map((each) => each.replace(/^/gm, '  ')),
  ]
}

export function tellStatus(loop: ActiveLoop, snapshot: ProjectSnapshot): string[] {
  const { run, store } = loop
  const last = lastCodeChecks(loop, snapshot.gate.candidate)
  const results = last?.codeChecks.map(resultOf).join(', ') || 'none'
  const { budget, hardware } = run
  const { requirements } = snapshot.project
  const open = requirements.filter(({ status }) => status !== 'PASS').map(({ id, status }) => `${id} ${status}`)
  const { ending } = loopVerdict(snapshot, hardware, store.state.confirmed)
  return [
    `Phase: ${phaseOf(snapshot) ?? 'none'}`,
    `Requirements: ${requirements.length - open.length} of ${requirements.length} PASS${open.length ? `; ${open.slice(0, 10).join(', ')}` : ''}`,
    `Code checks: ${!last ? 'not run yet' : last.current ? results : `not run on these files; before they changed, ${results}`}`,
    `Iterations: ${budget.runs} of ${budget.maxRuns}. Time: ${minutes(budget.elapsedMs)} of ${minutes(budget.maxTimeMs)}.`,
    `Cost: ${budget.runs ? describeCost(budget.cost) : 'none yet'}; limit $${budget.maxCost.toFixed(2)}`,
    `Next: ${ending?.reason ?? pickGap(snapshot, hardware, last?.current ? last.codeChecks : [])}`,
  ]
}
