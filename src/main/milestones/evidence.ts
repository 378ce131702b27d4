import type { Change } from '../../shared/model/gate'
import type { CodeCheckResult } from '../../shared/model/loop'
import type { Reason, Role } from '../../shared/model/milestone'
import { fold } from '../system/paths'
import { builtInOf } from '../loop/code-check-command'
import { isRecordPath } from '../loop/own-files'
import type { BenchFacts } from './bench-evidence'
import type { Citation } from './citations'
import type { Claim, Report } from './report'
import { describeEvidence, DUTIES } from './roles'
import { bare } from './sheet'

const SECRETS = /secret|credential|password|token|\bkeys?\b|密/i

/** What Benchgate found for itself. None of it comes from the report. */
export interface Facts extends BenchFacts {
  /** What has changed in this role's turn, other than Benchgate's records. */
  changes: Change[]
  /** The paths that have changed since the milestone began. */
  sinceStart: string[]
  /** The cited and changed paths that exist. `words`: the file is a report or a note, which is a statement and not evidence. */
  files: Map<string, 'file' | 'empty' | 'words' | 'folder'>
  /** The cited files and records that this role, or a code check, made. They are named as they were cited. */
  made: string[]
  /** Each record's stated result, by its id. */
  records: Map<string, string>
  codeChecks: CodeCheckResult[]
  /** What the role did that had to be undone, or that git refused. */
  breaches: string[]
}

export const reason = (text: string, line: number | null = null): Reason => ({ text, line })
export const brief = (text: string): string => (text.length > 80 ? `${text.slice(0, 79)}…` : text)
export const covers = (listed: string, path: string): boolean =>
  fold(listed) === fold(path) || (listed.endsWith('/') && fold(path).startsWith(fold(listed)))
export const isDocument = (path: string): boolean => /\.(md|markdown)$/i.test(path)

/** The Implementer's files, from this turn or an earlier one. A document that it does not list is another role's. */
export function builtIn({ files }: Report, { changes, sinceStart }: Facts): string[] {
  const isOwn = (path: string): boolean => !isDocument(path) || files.some((file) => covers(file.path, path))
  return [...changes.map(({ path }) => path), ...sinceStart.filter((path) => !isRecordPath(path) && isOwn(path))]
}

/** What a role may cite. The roles before the Implementer only say what they rely on, so for them anything counts. */
export interface Grounds {
  /** The files and records, if not all of them count. */
  own: Set<string> | null
  advice: string
}

export function groundsOf(role: Role, report: Report, facts: Facts): Grounds {
  const { changes, sinceStart, made, runs, candidate } = facts
  const measured = runs.filter((run) => run.candidate === candidate).flatMap(({ evidence }) => evidence)
  const changed = changes.map(({ path }) => path)
  const paths =
    role === 'implementer' ? builtIn(report, facts) : role === 'reviewer' ? [...changed, ...sinceStart] : changed
  const advice = `Cite a code check as gate:NAME, ${describeEvidence(role)}.`
  if (!DUTIES[role].cites) return { own: null, advice }
  return {
    own: new Set([...paths, ...made, ...measured].map(fold)),
    advice: `${advice} Other files, reports and notes do not count.`,
  }
}

/** Whether a citation supports a claim. A string says what is wrong with it, and null means that it is ignored. */
function weigh(
  { own }: Grounds,
  { kind, name }: Citation,
  about: string,
  facts: Facts,
  passes: boolean,
): true | string | null {
  const plans = own === null
  const counts = plans || own.has(fold(name)) || null
  if (kind === 'url') return plans || null
  if (kind === 'record') {
    const result = facts.records.get(name)
    if (result === undefined) return `there is no record ${name}`
    return passes && !plans && /^\W*(FAIL|INCONCLUSIVE)/i.test(result) ? null : counts
  }
  const codeCheck = facts.codeChecks.find((each) =>
    kind === 'gate' ? fold(each.name) === fold(name) : each.command === name,
  )
  // The scan for secrets passes on an empty folder too, and shows nothing else.
  if (codeCheck?.passed && builtInOf(codeCheck)?.kind === 'secrets') return SECRETS.test(about) || null
  if (codeCheck) return codeCheck.passed || !passes || plans || `the code check "${codeCheck.name}" fails`
  if (kind === 'gate') return `loop.yaml has no code check "${name}"`
  const file = facts.files.get(name) ?? (facts.sinceStart.includes(name) ? 'file' : null)
  if (file) return file === 'file' ? counts : (file === 'words' && plans) || null
  return kind === 'file' ? `the workspace has no file ${name}` : null
}

/** `about` is what the claim says, where its own text is only an id. */
export function checkEvidence(
  grounds: Grounds,
  { text, line, citations, evidence }: Claim,
  facts: Facts,
  passes = true,
  about = text,
): Reason[] {
  const weights = citations.map((citation) => weigh(grounds, citation, about, facts, passes))
  const faults = [...new Set(weights.filter((weight) => typeof weight === 'string'))]
  if (faults.length) return [reason(`The evidence for "${brief(text)}" does not hold: ${faults.join('; ')}.`, line)]
  if (!passes)
    return bare(evidence) ? [] : [reason(`"${brief(text)}" fails, but the report does not say what was seen.`, line)]
  if (weights.includes(true)) return []
  const empty = citations
    .filter(({ name }) => facts.files.get(name) === 'empty')
    .map(({ name }) => `${name} is empty. `)
  return [reason(`"${brief(text)}" has no evidence. ${empty[0] ?? ''}${grounds.advice}`, line)]
}
