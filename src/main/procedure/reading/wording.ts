import type { ProcedureKind } from '../../../shared/model/procedure'
import { plain, sentences } from '../../workspace/markdown/inline'

/**
 * What a heading says that its section holds. With several kinds, each step's own words choose among them.
 * An aside is results or background, where only a plain instruction is a step. Null says nothing.
 */
export type Topic = ProcedureKind[] | 'aside' | null

const SHUTDOWN =
  /\bshut(ting)?[- ]?(down|off)\b|\bpower(ing)?[- ](down|off)\b|\babort|\be-stop|\bsafe[- ](stop|off)\b|(^|\b(emergency|safe|to|and|or) )stop(ping)?\b|\bmak(e|ing)( \w+){0,2} safe\b|\bsafe state|\btear[- ]?down|\bend(ing| of) (a |the )?(session|run)|^(switch|turn)(ing)? off|\bde-?energi[sz](e|ing|ation)\b|^(in an? )?(emergenc(y|ies)|recovery|clean(ing)?[- ]?up|finishing( up)?|wrap(ping)?[- ]up|disconnecting|leaving the bench|post[- ]test|after (the )?test(s|ing)?|when (you are )?(done|finished))( procedures?| steps| actions)?$|^(if|when) (something|anything|things) (go(es)? wrong|fails?)|(关机|停机|断电|急停|下电)(步骤|流程|$|[与和及、/])/i
const ROLLBACK =
  /\broll(ing)?[- ]?back\b|\brevert|^undo|\bback(ing)?[- ]out\b|(^|\b(and|or|to|settings?) )restor(e|ing|ation)\b|^(put|go|chang|switch|sett?)(t?ing)? ([\w-]+ ){0,3}back($| to\b)|^return(ing)? ([\w-]+ ){0,3}to (\w+ )?(original|previous|earlier|factory|old)\b|^(fall[- ]?back|downgrad(e|ing))( plan| procedure)?$|回滚|回退/i
const VALIDATION =
  /\bvalidat(ion|e|ing)\b|\bverification\b|\bacceptance\b|\b(bench|physical|hardware|manual|device|live|smoke|HIL|in-the-loop)[- ](\w+ )?(test|check|plan|step|run|trial|session|procedure)|\b(to do|run(ning)?|steps|checks?) (on|at|with) (the |a )?(real )?(bench|hardware|device)\b|\brun-?book\b|^operator instructions$|\btest(ing)? (plan|steps|sequence|protocol)|\btests? (and|on|with)\b|^(test |bench |operator )?(procedures?|checklist|steps)$|\btest procedure|\bbring[- ]?up\b|\bcommissioning\b|\bfirst (\w+ ){0,2}(contact|interactions?|power)|\bTEST-\d|(硬件|实机|台架)(验证|测试)|(验证|测试|验收)(步骤|流程)/i
const REVIEW = /\b(hardware|integration) (\w+ )?review\b/i
const STAGE = /^(stage|step|test|part)([ -]?\d+[a-z]?| [A-Z])\b\W*/i
const ASIDE =
  /\b(results?|evidence|history|lessons|summary|outcomes?|findings|so far|performed|completed)\b|^(why|what (happened|works|was)|background|overview|about|references?|see also|(known )?limitations|candidate|changes|approval|troubleshooting|status$)|结果$/i
/** These make "Validation status" no procedure, while "Status lamp" or "Pass criteria" inside one is part of it. */
const ABOUT_VALIDATION = /\b(log|status|requirements|criteria|coverage|report)\b/i
const STILL_STEPS = /\b(procedures?|steps|expected|plan|checklist)\b/i
const NOT_PHYSICAL =
  /\b(software|unit|simulat\w+|offline|desk|automated|input|schema|hardware-free|without hardware)\b/i
const ONLY_ENDING =
  /^((safe|normal|orderly|emergency|final|and|or|later|recovery|procedures?|de-?energi[sz]ing|post-test|clean-?up|安全|关机|停机|回滚|步骤|steps|sequence|plan|how|to|shut ?down|shut-down|power[- ](down|off)|stop|abort|roll[- ]?back|revert|restor(e|ing)|earlier|previous|original|the|settings)[^\p{L}\d]*)+$/iu

const titleOf = (heading: string): string =>
  heading.replace(/^[^\p{L}]+/u, '').replace(/\s*\((when|if) applicable\)|[:.]$/gi, '')

/** Whether a heading names an ending and nothing else, as "Safe shutdown" does and "Over-voltage shutdown" does not. */
export function namesOnlyEnding(heading: string): boolean {
  return ONLY_ENDING.test(
    titleOf(heading)
      .replace(STAGE, '')
      .replace(/\(.*\)/, ''),
  )
}

export function topicOf(heading: string): Topic {
  const title = titleOf(heading)
  const name = title.replace(STAGE, '')
  if (REVIEW.test(title)) return ['validation', 'shutdown', 'rollback']
  // "Stage 4: emergency stop test" tests a way to stop, and is no way to stop.
  if (
    /^test[ -]?\d|\bTEST-\d/i.test(title) ||
    ((name !== title || /\bREQ-\d/.test(title)) && !ONLY_ENDING.test(name.replace(/\(.*\)/, '')))
  )
    return /\bresults?$/i.test(name) && !STILL_STEPS.test(name) ? 'aside' : ['validation']
  const endings = [
    { kind: 'shutdown' as const, at: name.search(SHUTDOWN) },
    { kind: 'rollback' as const, at: name.search(ROLLBACK) },
  ]
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at)
    .map(({ kind }) => kind)
  if (endings.length) {
    if (/\b(results?|evidence|history|log)$/i.test(name)) return 'aside'
    if (/\b(tests?|behaviou?r|timing)$/i.test(name) && !/\b(after|post|and|the)\b/i.test(name)) return null
    return VALIDATION.test(name) && /,|\/|&|\band\b/.test(name) ? ['validation', ...endings] : endings
  }
  if (ASIDE.test(title) && !STILL_STEPS.test(title)) return 'aside'
  if (!VALIDATION.test(title) || (ABOUT_VALIDATION.test(title) && !STILL_STEPS.test(title))) return null
  return NOT_PHYSICAL.test(title) && !/physical|bench|\bhardware (?!free)\w/i.test(title) ? 'aside' : ['validation']
}

/** The topic of a few words in bold or before a colon. An instruction such as "Stop the pump" has none. */
export function topicOfLabel(label: string): Topic {
  const words = label.replace(/\s*\([^()]*\)|[:.]$/g, '')
  if (words.split(' ').length > 8) return null
  const topic = topicOf(words)
  if (topic === 'aside')
    return /^(past |earlier |previous |validation |known )?(results|history|evidence|limitations|summary)\b/i.test(
      words,
    )
      ? topic
      : null
  if (topic?.includes('validation')) return !isInstruction(words) || STAGE.test(words) ? topic : null
  return ONLY_ENDING.test(words.replace(STAGE, '')) || /^(going|putting|returning) /i.test(words) ? topic : null
}

const VERBS =
  'abort|adjust|allow|apply|ask|attach|avoid|begin|call|capture|check|choose|clear|click|close|compare|confirm|connect|copy|cut|disable|disconnect|do|don.t|enable|end|ensure|enter|expect|find|fit|flash|halt|hold|insert|inspect|install|keep|latch|leave|let|lift|listen|load|lock|look|lower|make|measure|mount|move|never|note|observe|open|park|place|plug|power|press|pull|push|put|query|raise|read|reconnect|record|reinstall|release|remove|repeat|replace|reset|restart|restore|return|revert|run|save|select|send|set|shut|start|stay|stop|switch|take|throw|tighten|try|turn|type|unplug|use|validate|verify|wait|watch|wear|write'
const IMPERATIVE = new RegExp(
  String.raw`(^|[.!?;:,] )\W*((then|first|next|now|finally|always|please|also|and) )?(${VERBS})\b(?![-:]| (on )?\d{4}-| (was|were|is|of)\b)`,
  'i',
)
const OBLIGATION =
  /\b(must|should|shall|needs? to|ha(s|ve) to|expected|is to|are to|only (if|when|after)|at (least|most)|no more than)\b/i

export function isInstruction(words: string): boolean {
  return IMPERATIVE.test(words) || OBLIGATION.test(words)
}

const NO_VERB =
  'about|above|across|after|against|all|also|although|and|as|at|because|before|below|between|both|but|by|for|from|half|here|however|if|in|inside|not|now|of|on|once|only|or|otherwise|outside|over|overall|per|ran|since|so|then|therefore|though|through|to|today|under|unless|until|when|where|while|with|within|without|yesterday|yet'
const ORDER = new RegExp(
  String.raw`^(?:[^:.]{1,40}: )?(?!(?:${NO_VERB}|\w+(?:ed|[^s]s|\wing))\b)[a-z-]+ (?:the|an?|each|every|all|any|both|its|your|this|these)\b`,
  'i',
)

/** Whether words open as an order does, whatever its verb: one word, and then its object. */
export function opensWithOrder(words: string): boolean {
  const [mainClause = ''] = words.split(/[.;] |\b(?:that|which|if|when|once|until)\b/i)
  return ORDER.test(words) && !/\b(is|are|was|were|has|had)\b/.test(mainClause)
}

/** A longer paragraph is a step, whatever it looks like. */
const LONGEST_REMARK = 1500

const METADATA =
  /^(candidate|build|version|revision|commit|date|author|owner|status|phase|firmware|sha-?256|hash|manifest|evidence|updated|last updated|prepared by|reviewer|reviewed by|approval|authority)( \w+)?: /i
const PLACEHOLDER =
  /^(none( yet| needed| required)?|n\/a|not applicable|tbd|todo|to be written|not (yet )?(written|needed|required))\b\s*([.:;(—–-]|$)/i
const PAST =
  /^(what happened|last (run|result)|(past|earlier|previous) results?)\b|\b\d+ (\w+ )?(tests?|cases) (all )?pass|\ball (\d+ )?(\w+ )?tests pass|\b(PASS|FAIL|passed|failed|was|were|ran|gave|showed|measured|observed|done|result)\b.*(\bE\d{3}|\d{4}-\d\d-\d\d)|(\bE\d{3}|\d{4}-\d\d-\d\d).*\b(PASS|FAIL|passed|failed|was|were|ran|gave|showed|measured|observed)\b/i

/** What a paragraph is, if it is only a placeholder, metadata or past results. Any doubt makes it a step. */
export function remarkOf(markdown: string): 'empty' | 'metadata' | 'results' | null {
  if (markdown.length > LONGEST_REMARK) return null
  const words = plain(markdown.replace(/<\/?(details|summary|br|p|div|a|img)\b[^<>]*>/gi, ''))
  if (!/[\p{L}\d]/u.test(words)) return markdown.includes('![') ? null : 'empty'
  const parts = markdown.split(/\n(?=\W*[A-Z][\w ]*:)/).flatMap((line) => sentences(plain(line)))
  const isSummary = /^(\s*<(details>\s*<)?summary>.*<\/summary>\s*)$/s.test(markdown)
  if (isSummary || (PLACEHOLDER.test(words) && parts.length === 1)) return isInstruction(words) ? null : 'empty'
  const isRemark = (part: string): boolean =>
    (METADATA.test(part) || PAST.test(part)) && !isInstruction(part) && !opensWithOrder(part)
  if (!parts.every(isRemark)) return null
  return parts.some((part) => PAST.test(part)) ? 'results' : 'metadata'
}

const POINTER_WORDS = new Set(
  `see follow refer to the a an in at is are of for and or its it this that these those there here full detailed details
  complete exact all steps step procedure procedures plan guide instructions commands staged stages physical hardware
  bench validation test tests shutdown safe rollback recovery stop abort described documented given listed found live lives
  has have holds lists describes covers contains gives expected results numbers way how section file document with under
  use run per as written be can link first interactions checklist`.split(/\s+/),
)

/** Whether a paragraph says nothing but where the procedure is. */
export function isPointer(markdown: string): boolean {
  if (markdown.length > LONGEST_REMARK) return false
  const unlinked = markdown.replace(/\[[^[\]]*\](\([^()]*\)|\[[^[\]]*\])|[\w./\\-]+\.md\b/g, ' link ')
  const words =
    plain(unlinked)
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? []
  return unlinked !== markdown && words.every((word) => POINTER_WORDS.has(word))
}

const EARLIER = 'earlier|previous|original|prior|former|old|saved|recorded|initial|starting|factory|baseline|last known'
const PUTS_BACK = new RegExp(
  String.raw`\broll(ing)?[- ]?(\w+ )?back\b|\brevert\b|\bto undo\b|\b(restor(e|ing)|reinstall|reflash|reload|check out|(go|bring) back)\b[^.;]{0,40}\b(${EARLIER}|settings?|set ?points?|configuration|backup|tag)\b|\b(put|set|write)\b[^.;]{0,50}\bback\b|\b(returns?|reset)\b[^.;]{0,50}\bto (its|their|the) (${EARLIER})\b`,
  'i',
)
const STOPS =
  /\b(to|for|on|safe|emergency) (shut ?down|power (down|off)|stop|abort)\b(?! (the )?(test|logging|and rollback))|^(shut ?down|power down|abort)\b/i
const SWITCHES_OFF = /\b(off|stop|shut ?down|unplug|disconnect|disable|close|isolat\w+|power down|de-energi[sz]e)\b/i

/** Whether a sentence tells how to put software or settings back. */
export function tellsRollback(sentence: string): boolean {
  return (
    PUTS_BACK.test(sentence) &&
    !/\b(no|not|never|without) (\w+ ){0,2}(roll|restor|revert)|roll[- ]?back (is|was) (not|un)/i.test(sentence)
  )
}

/** Whether a sentence opens by saying that it is the way to stop. */
export function tellsShutdown(sentence: string): boolean {
  return STOPS.exec(sentence)?.index === 0
}

export function mentionsShutdown(sentence: string): boolean {
  return STOPS.test(sentence) || /\bshut ?down\b/i.test(sentence)
}

export function switchesOff(sentence: string): boolean {
  return SWITCHES_OFF.test(sentence)
}

const SIGNAL = '(?:(?:warning|caution|danger|hazard)s?|警告|危险|注意)'
const HAZARD = new RegExp(
  String.raw`^[\s>]*(?:[*_]*[⚠☠⚡🛑]|\[!(?:${SIGNAL}|important|note|tip)\]|(?:\*\*|__)${SIGNAL}\b|[*_]*(?:\w+ )?${SIGNAL}[*_]*\s*(?:[:：!.,—–(]|- |$))`,
  'iu',
)

export function isHazard(line: string): boolean {
  return HAZARD.test(line) || /^[\s>]*(WARNING|CAUTION|DANGER|HAZARD)\b/.test(line)
}
