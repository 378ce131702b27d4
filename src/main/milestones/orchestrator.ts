import type { Change } from '../../shared/model/gate'
import type { GateResult } from '../../shared/model/loop'
import type { GateEntry, Reason, Role } from '../../shared/model/milestone'
import { matcher } from '../system/walk'
import { fold } from '../system/paths'
import { listSome } from '../../shared/words'
import { failing } from '../loop/gates'
import { isOwnPath, isRecordPath } from '../loop/own-files'
import { type BenchFacts, benchObstacle, needsBench } from './bench-evidence'
import type { Citation } from './citations'
import { type Contract, criterionId } from './contract'
import { forbiddenClaims } from './forbidden'
import type { Claim, Item, Report } from './report'
import { DUTIES, isChecker } from './roles'
import { bare } from './sheet'

const NAMED = 10
const REASONS_KEPT = 40

/** What Benchgate found for itself. None of it comes from the report. */
export interface Facts extends BenchFacts {
  /** What has changed in this role's turn, other than Benchgate's records. */
  changes: Change[]
  /** The paths that have changed since the milestone began. */
  sinceStart: string[]
  /** The cited paths that exist. `words`: the file is a report or a note, which is a statement and not evidence. */
  files: Map<string, 'file' | 'words' | 'folder'>
  /** Each record's stated result, by its id. */
  records: Map<string, string>
  gates: GateResult[]
  /** What the role did that had to be undone, or that git refused. */
  breaches: string[]
}

export type Verdict = Pick<GateEntry, 'status' | 'reasons' | 'items'>

const reason = (text: string, line: number | null = null): Reason => ({ text, line })
const brief = (text: string): string => (text.length > 80 ? `${text.slice(0, 79)}…` : text)
const isDocument = (path: string): boolean => /\.(md|markdown)$/i.test(path)

function checkForm(role: Role, { sheet, status }: Report): Reason[] {
  const honest = isChecker(role) ? ' It is 1 once every item has a result, also if some fail.' : ''
  const value =
    status.value === '0'
      ? `0: the role says that it has not finished.${honest}`
      : `"${brief(status.value)}". It has to be exactly 1 or 0.`
  return [
    ...(status.value === '1' ? [] : [reason(`role_completion_status is ${value}`, status.line)]),
    ...DUTIES[role].parts.flatMap((marker) => {
      const part = sheet.part(marker)
      if (!part) return [reason(`There is no [${marker}] part. Add a heading that ends in [${marker}].`)]
      return part.text ? [] : [reason(`The [${marker}] part is empty.`, part.line)]
    }),
  ]
}

/** Whether a citation supports a claim. A string says what is wrong with it, and null means that it is ignored. */
function weigh(role: Role, { kind, name }: Citation, facts: Facts, passes: boolean): true | string | null {
  const plans = role !== 'implementer' && !isChecker(role)
  if (kind === 'url') return plans || null
  if (kind === 'record') {
    const result = facts.records.get(name)
    if (result === undefined) return `there is no record ${name}`
    return passes && !plans && /^\W*(FAIL|INCONCLUSIVE)/i.test(result) ? null : true
  }
  const gate = facts.gates.find((each) => (kind === 'gate' ? fold(each.name) === fold(name) : each.command === name))
  if (gate) return gate.passed || !passes || plans || `the ${gate.name} gate fails`
  if (kind === 'gate') return `loop.yaml has no gate "${name}"`
  const file = facts.files.get(name) ?? (facts.sinceStart.includes(name) ? 'file' : null)
  if (file) return file === 'file' || (file === 'words' && plans) || null
  return kind === 'file' ? `the workspace has no file ${name}` : null
}

function checkEvidence(role: Role, { text, line, citations, evidence }: Claim, facts: Facts, passes = true): Reason[] {
  const weights = citations.map((citation) => weigh(role, citation, facts, passes))
  const faults = [...new Set(weights.filter((weight) => typeof weight === 'string'))]
  if (faults.length) return [reason(`The evidence for "${brief(text)}" does not hold: ${faults.join('; ')}.`, line)]
  if (!passes)
    return bare(evidence) ? [] : [reason(`"${brief(text)}" fails, but the report does not say what was seen.`, line)]
  if (weights.includes(true)) return []
  return [
    reason(
      `"${brief(text)}" has no evidence. Cite a file, a gate as gate:NAME, or a record that did not fail. Reports and notes do not count.`,
      line,
    ),
  ]
}

function checkNoCode(role: Role, { changes }: Facts): Reason[] {
  const code = changes
    .map(({ path }) => path)
    .filter((path) => !isDocument(path) && !(isChecker(role) && /^outputs\//i.test(path)))
  return code.length
    ? [reason(`This role writes no code, but these have changed: ${listSome(code, NAMED)}. Undo that.`)]
    : []
}

function checkWork({ paths }: Contract, { files, commands, claims, sheet }: Report, facts: Facts): Reason[] {
  const changed = facts.changes.map(({ path }) => path)
  const covers = (listed: string, path: string): boolean =>
    fold(listed) === fold(path) || (listed.endsWith('/') && fold(path).startsWith(fold(listed)))
  const unlisted = changed.filter((path) => !files.some((file) => covers(file.path, path)))
  const untouched = files.filter(
    (file) => !isOwnPath(file.path) && ![...changed, ...facts.sinceStart].some((path) => covers(file.path, path)),
  )
  const inScope = matcher(paths)
  const outside = paths.length ? changed.filter((path) => !inScope(path)) : []
  const empty = (marker: string, rows: unknown[]): Reason[] =>
    rows.length || !sheet.part(marker)?.text
      ? []
      : [reason(`The [${marker}] part lists nothing.`, sheet.part(marker)?.line)]
  return [
    ...(facts.sinceStart.some((path) => !isRecordPath(path)) ? [] : [reason('No file has changed.')]),
    ...(unlisted.length
      ? [
          reason(
            `These have changed, and are not listed: ${listSome(unlisted, NAMED)}.`,
            sheet.part('changed_files')?.line,
          ),
        ]
      : []),
    ...untouched.map(({ path, line }) => reason(`${brief(path)} is listed, but has not changed.`, line)),
    ...(outside.length
      ? [reason(`These are outside the contract's paths: ${listSome(outside, NAMED)}. Undo that.`)]
      : []),
    ...commands
      .filter(({ ran }) => !ran)
      .map(({ command, line }) => reason(`"${brief(command)}" was not run, or has no result.`, line)),
    ...empty('commands', commands),
    ...empty('claims', claims),
  ]
}

function checkItem(role: Role, contract: Contract, item: Item, facts: Facts): Reason[] {
  const { text, line, result, citations } = item
  if (!result) return [reason(`"${brief(text)}" needs one result: pass, fail or not_run.`, line)]
  if (result === 'not_run') return [reason(`"${brief(text)}" is not_run. Run it, and give pass or fail.`, line)]
  const faults = checkEvidence(role, item, facts, result === 'pass')
  const asked = contract.criteria.find(({ id }) => id === criterionId(text))?.text ?? text
  if (result === 'fail' || !needsBench(asked, facts)) return faults
  const obstacle = benchObstacle(asked, citations, facts)
  return obstacle ? [reason(`"${brief(text)}" is a hardware item, and ${obstacle}.`, line)] : faults
}

function checkItems(role: Role, contract: Contract, { items, sheet }: Report, facts: Facts): Reason[] {
  const part = sheet.part('items')
  const missing = contract.criteria
    .map(({ id }) => id)
    .filter((id) => !items.some(({ text }) => criterionId(text) === id))
  const lacks =
    role === 'evaluator'
      ? missing.length && `These have no result: ${listSome(missing, NAMED)}.`
      : isChecker(role) && !items.length && 'It lists no item.'
  return [
    ...(part?.text && lacks ? [reason(lacks, part.line)] : []),
    ...items.flatMap((item) => checkItem(role, contract, item, facts)),
  ]
}

/** Checks a report's form, its evidence and its fit with the contract. It does not judge the quality of the work. */
export function orchestrate(role: Role, contract: Contract, report: Report, facts: Facts): Verdict {
  const items = isChecker(role)
    ? report.items.flatMap(({ text, result }) => (result ? [{ name: criterionId(text) ?? brief(text), result }] : []))
    : []
  const saysItWorks = role === 'implementer' || (isChecker(role) && !items.some(({ result }) => result === 'fail'))
  const reasons = [
    ...facts.breaches.map((breach) => reason(breach)),
    ...checkForm(role, report),
    ...(role === 'implementer' ? checkWork(contract, report, facts) : checkNoCode(role, facts)),
    ...(saysItWorks
      ? failing(facts.gates).map(({ name }) => reason(`The ${name} gate fails when Benchgate runs it.`))
      : []),
    ...report.claims.flatMap((claim) => checkEvidence(role, claim, facts)),
    ...checkItems(role, contract, report, facts),
    ...forbiddenClaims(report.sheet, contract.forbidden).map(({ phrase, line }) =>
      reason(
        `The contract forbids the claim "${phrase}". Remove it. If you only deny or quote it, do that under [not_claimed].`,
        line,
      ),
    ),
  ]
  return { status: reasons.length ? 0 : 1, reasons: reasons.slice(0, REASONS_KEPT), items }
}
