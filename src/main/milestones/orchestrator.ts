import type { VerdictEntry, Reason, Role } from '../../shared/model/milestone'
import { matcher } from '../system/walk'
import { listSome } from '../../shared/words'
import { failing } from '../loop/code-checks'
import { isOwnPath } from '../loop/own-files'
import { benchObstacle, needsBench } from './bench-evidence'
import { type Contract, criterionId } from './contract'
import {
  brief,
  builtIn,
  checkEvidence,
  covers,
  type Facts,
  type Grounds,
  groundsOf,
  isDocument,
  reason,
} from './evidence'
import { forbiddenClaims } from './forbidden'
import type { Item, Report } from './report'
import { DUTIES, isChecker } from './roles'

const NAMED = 10
const REASONS_KEPT = 40

export type Verdict = Pick<VerdictEntry, 'status' | 'reasons' | 'items'>

/** What stands where there is nothing to say. */
const isPlaceholder = (text: string): boolean =>
  /^[^\p{L}\p{N}]*(none|nothing|n\/?a|tbd|todo|empty|no sources?|无)?[^\p{L}\p{N}]*$/iu.test(text)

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
      if (marker === 'sources' && part.text && part.rows.every(({ text }) => isPlaceholder(text)))
        return [reason('The [sources] part names no source. Say where each finding comes from.', part.line)]
      return part.text ? [] : [reason(`The [${marker}] part is empty.`, part.line)]
    }),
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

function checkWork({ paths }: Contract, report: Report, facts: Facts): Reason[] {
  const { files, commands, claims, sheet } = report
  const changed = facts.changes.map(({ path }) => path)
  const built = builtIn(report, facts)
  const code = built.filter((path) => !isDocument(path))
  const work = [...new Set(code.length ? code : built)]
  const hollow = work.length > 0 && work.every((path) => facts.files.get(path) === 'empty')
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
    ...(built.length ? [] : [reason('No file has changed.')]),
    ...(hollow ? [reason(`The work is only empty files: ${listSome(work, NAMED)}.`)] : []),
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

function checkItem(grounds: Grounds, contract: Contract, item: Item, facts: Facts): Reason[] {
  const { text, line, result, citations } = item
  if (!result) return [reason(`"${brief(text)}" needs one result: pass, fail or not_run.`, line)]
  if (result === 'not_run') return [reason(`"${brief(text)}" is not_run. Run it, and give pass or fail.`, line)]
  const asked = contract.criteria.find(({ id }) => id === criterionId(text))?.text ?? text
  const faults = checkEvidence(grounds, item, facts, result === 'pass', asked)
  if (result === 'fail' || !needsBench(asked, facts)) return faults
  const obstacle = benchObstacle(asked, citations, facts)
  return obstacle ? [reason(`"${brief(text)}" is a hardware item, and ${obstacle}.`, line)] : faults
}

function checkItems(
  role: Role,
  grounds: Grounds,
  contract: Contract,
  { items, sheet }: Report,
  facts: Facts,
): Reason[] {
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
    ...items.flatMap((item) => checkItem(grounds, contract, item, facts)),
  ]
}

/** Checks a report's form, its evidence and its fit with the contract. It does not judge the quality of the work. */
export function orchestrate(role: Role, contract: Contract, report: Report, facts: Facts): Verdict {
  const items = isChecker(role)
    ? report.items.flatMap(({ text, result }) => (result ? [{ name: criterionId(text) ?? brief(text), result }] : []))
    : []
  const saysItWorks = role === 'implementer' || (isChecker(role) && !items.some(({ result }) => result === 'fail'))
  const grounds = groundsOf(role, report, facts)
  const reasons = [
    ...facts.breaches.map((breach) => reason(breach)),
    ...checkForm(role, report),
    ...(role === 'implementer' ? checkWork(contract, report, facts) : checkNoCode(role, facts)),
    ...(saysItWorks
      ? failing(facts.codeChecks).map(({ name }) => reason(`The code check "${name}" fails when Benchgate runs it.`))
      : []),
    ...report.claims.flatMap((claim) => checkEvidence(grounds, claim, facts)),
    ...checkItems(role, grounds, contract, report, facts),
    ...forbiddenClaims(report.sheet, contract.forbidden).map(({ phrase, line }) =>
      reason(
        `The contract forbids the claim "${phrase}". Remove it. If you only deny or quote it, do that under [not_claimed].`,
        line,
      ),
    ),
  ]
  return { status: reasons.length ? 0 : 1, reasons: reasons.slice(0, REASONS_KEPT), items }
}
