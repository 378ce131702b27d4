import type { RequirementStatus } from '../../../shared/model/workspace'
import { plain } from '../markdown/inline'

const WEAKEST_FIRST: RequirementStatus[] = ['FAIL', 'BLOCKED', 'UNTESTED', 'PASS']
const OPEN = [
  'untested|unverified|partial(?:ly)?|superseded|inconclusive|pending|stale|skipped|deferred|unknown|outstanding',
  String.raw`await(?:s|ing)(?: \w+){0,2}|(?:still|remains) (?:open|needed|required)|in part|needs (?:the )?(?:hardware|bench)`,
  String.raw`in[ _-]progress|tbd|to[ -]?do|unproven|unconfirmed|untried|n\/a|(?:not|never)[ _](?:yet )?(?:passed|tested|run|started|verified|validated|tried|done)|not yet`,
].join('|')
const WORD = new RegExp(
  String.raw`(?<![\w-])(?:(pass(?:ed|es)?)|(fail(?:ed|s|ing)?)|(blocked)|${OPEN})(?![\w-]|\.\w)`,
  'gi',
)
const DOUBT_BEFORE =
  /\b(not|no|never|cannot|will|would|should|may|might|must|could|to|if|once|until|unless|expect\w*|likely|probabl[ey]|presum\w+|assum\w+|await\w*|needs?|was|previous(ly)?|former(ly)?|almost|nearly|target|goal)\b|n['’]t\b|[未不非没待预]/i
const DOUBT_AFTER =
  /^\s*\?|^[\s(,:—–-]*(is |was |still |only )?(expected|anticipated|planned|likely|unlikely|assumed|presumed|predicted|required|needed|awaited|pending|withdrawn|revoked|if|once|unless|provided|subject to|not (yet|confirmed|shown|reached|established|claimed))\b/i

export function weakest(statuses: RequirementStatus[]): RequirementStatus | null {
  return WEAKEST_FIRST.find((status) => statuses.includes(status)) ?? null
}

/** The weakest status that a cell states, or null when it states none that is known. */
export function readStatus(cell: string): RequirementStatus | null {
  const text = plain(cell).replace(/[-_](?=(FAIL|BLOCKED|UNTESTED)\b)/g, ' ')
  const stated: RequirementStatus[] = []
  for (const { 0: word, 1: pass, 2: fail, 3: blocked, index } of text.matchAll(WORD)) {
    const lead = text.slice(Math.max(0, index - 120), index)
    const before = lead.split(/[;,(]|\.\s/).at(-1) ?? ''
    const after = text.slice(index + word.length, index + word.length + 120)
    const opens = !/[\p{L}\d]/u.test(lead)
    // In lower case these are also ordinary words: "PASS: blocked beam detected", "PASS (cause unknown)".
    const endsClause =
      /^\s*($|[;,.)(]|(until|on|for|by|in|with|against|here|yet)\b)/.test(after) && !/^(unknown|skipped)$/.test(word)
    if (word !== word.toUpperCase() && !opens && (pass || !endsClause)) continue
    if (pass) stated.push(DOUBT_BEFORE.test(before) || DOUBT_AFTER.test(after) ? 'UNTESTED' : 'PASS')
    else if (!/\b(no|not|none|never|0|zero|without) (\w+ )?$/i.test(before)) {
      stated.push(fail ? 'FAIL' : blocked ? 'BLOCKED' : 'UNTESTED')
    }
  }
  return weakest(stated)
}
