import type { Problem, WorkspaceRecord } from '../../../shared/model/workspace'
import { numberOf } from '../ids'
import { plain, sentences } from '../markdown/inline'
import type { Workspace } from '../read'
import { entries } from '../reading/continuity'
import { readPhase } from '../reading/phase'

const PERMITS = /\b(approv|authori[sz]|permi[st]|allow|go[- ]ahead|granted|consent)/i
const WITHHOLDS = /\b(no|not|never|nobody|without|needs?|requires?|until|before|await\w*|pending|revok\w+|withdr\w+)\b/i

function permits(markdown: string): boolean {
  return markdown
    .split(/\n\s*\n|\n(?=[-*#]|[A-Z][\w /]*:)/)
    .filter((part) => PERMITS.test(part))
    .flatMap((part) => sentences(plain(part)))
    .flatMap((sentence) => sentence.split(/[;,]/))
    .some((clause) => PERMITS.test(clause) && !WITHHOLDS.test(clause))
}

function isApproval({ fields, text }: WorkspaceRecord): boolean {
  const type = Object.entries(fields).find(([label]) => /^(type|kind)\b/i.test(label))?.[1]
  return permits(type ?? text)
}

export function checkInputs({ reading, docs }: Workspace): Problem[] {
  const { humanInputs, lastAppliedInput } = reading
  const last = humanInputs.at(-1)
  if (!last || !docs.state) return []
  if (!entries(docs.state, 'lastApplied').length) {
    const message = `STATE.md does not say whether ${last.id} was applied. Add "Last applied human input: ${last.id}".`
    return [{ ...last.source, severity: 'warning', rule: 'unapplied-input', message }]
  }
  return humanInputs
    .filter(({ id }) => numberOf(id) > numberOf(lastAppliedInput?.value ?? ''))
    .map(({ id, source }) => {
      const message = `${id} has not been applied. Act on it, then advance "Last applied human input" in STATE.md.`
      return { ...source, severity: 'error', rule: 'unapplied-input', message }
    })
}

export function checkPhase({ reading, docs }: Workspace): Problem[] {
  const { phase, requirements, humanInputs } = reading
  if (!phase) return []
  const problems: Problem[] = []
  const report = (severity: Problem['severity'], cause: string): void => {
    problems.push({
      ...phase.source,
      severity,
      rule: 'impossible-phase',
      message: `The phase is ${phase.value}, but ${cause}.`,
    })
  }
  const open = requirements.filter(({ status }) => status !== 'PASS')
  if (phase.value === 'VALIDATED') {
    if (!requirements.length) report('error', 'there are no requirements')
    if (open.length) report('error', open.map(({ id, status }) => `${id} is ${status}`).join(', '))
    if (reading.continuity.inFlight) report('warning', 'an action is still in flight')
  }
  if (phase.value === 'HARDWARE_VALIDATION' && !humanInputs.some(isApproval)) {
    // Projects with no H records keep their steering in PROJECT.md or among the other records.
    const others = [...reading.decisions, ...reading.evidence].map(({ text }) => text)
    const elsewhere = humanInputs.length
      ? humanInputs.map(({ text }) => text).filter((text) => /approv|authori[sz]|go[- ]ahead/i.test(text))
      : [...others, docs.project?.visible.join('\n') ?? '']
    if (!elsewhere.some(permits)) report('error', 'no approval is on record')
    else if (humanInputs.length) report('warning', 'no H record is of the type approval')
  }
  if (phase.value === 'AWAITING_HUMAN_REVIEW' && !docs.report)
    report('error', 'there is no outputs/REPORT.md to review')
  if (phase.value === 'NOT_STARTED' && open.length < requirements.length) report('warning', 'a requirement is PASS')
  const reported = docs.report && readPhase(docs.report, [])
  // A report is written for the review, and still says so while the bench work goes on.
  const underReview = phase.value === 'HARDWARE_VALIDATION' && reported?.value === 'AWAITING_HUMAN_REVIEW'
  if (reported && reported.value !== phase.value && !underReview) {
    const message = `The report says ${reported.value}, but STATE.md says ${phase.value}, which counts.`
    problems.push({ ...reported.source, severity: 'warning', rule: 'report-phase', message })
  }
  return problems
}
