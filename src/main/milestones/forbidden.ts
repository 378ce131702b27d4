import { narrow, type Sheet } from './sheet'

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Hangul}'
const LETTER = `[[\\p{L}\\p{N}]--[${UNSPACED}]]`
const NEAR_CHARS = 200

const NOT = "(?:\\b(?:not|no|never|neither|nor|cannot|without|nicht|kein\\w*|pas|não|non)|n't)"
const FILLER =
  '(?:be|been|being|is|are|it|this|yet|a|an|the|considered|called|shown|proven|to|fully|really|es|está|encore)'
const SAYING = '(?:claim|say|said|assert|state|mean|impl(?:y|ie)|prove|show)\\w*'
const CLAUSE = '(?:(?!\\b(?:but|so|and|because|since|however|yet)\\b|但|所以|因此|而)[^.,;!?。—\\n])*'

/** What stands just before a phrase that is denied, or named as forbidden. */
const DENIED_BEFORE = new RegExp(
  `(?:${[
    `${NOT}(?: ${FILLER})*`,
    `(?:${NOT}|\\bnothing|\\bnobody)(?: \\w+){0,2} ${SAYING}${CLAUSE}`,
    `\\b(?:forbids|forbidden(?: claims?)?|prohibits)${CLAUSE}`,
    '(?:不|未|没有?|非|无法)(?:是|能|算|会|可|曾|经过?|达到|做过?|进行|得到|完成)*',
    `(?:不|未|没有?|无法|禁止)[能得会可作做]?(?:声称|宣称|声明|主张|保证|代表|意味|证明|表示)${CLAUSE}`,
  ].join('|')})[\\s"'“‘「『]*$`,
  'u',
)
const DENIED_AFTER =
  /^["'”’」』]?\s*(?:(?:is|was|are) (?:not (?:being )?(?:claimed|shown|true)|(?:a )?forbidden)|[:?|(]\s*(?:no|false|not claimed|否|未声称)\s*(?:[.,;|)。\n]|$)|ではな|ではありません)/u
/** A line that is nothing but a quotation. */
const QUOTED = /^(?:>[\s>-]*["“「]?|[-\s]*["“「])$/

const tidy = (text: string): string =>
  narrow(text)
    .normalize('NFC')
    .toLowerCase()
    .replace(/[*`\\]/g, '')
    .replaceAll('_', ' ')
    .replaceAll('’', "'")
    .replace(/\s+/g, ' ')
    .trim()

function patternOf(phrase: string): RegExp {
  const words = tidy(phrase).match(new RegExp(`[${UNSPACED}]|[^\\s\\-‐-–${UNSPACED}]+`, 'gu')) ?? []
  const body = words.map((word) => word.replace(/[$()*+.?[\]^{|}/]/g, '\\$&')).join('[\\s\\-‐-–]*')
  const edge = (word: string | undefined, look: string): string =>
    new RegExp(`^[${UNSPACED}]`, 'u').test(word ?? '') ? '' : `(?${look}${LETTER})`
  return new RegExp(edge(words[0], '<!') + body + edge(words.at(-1), '!'), 'gv')
}

/**
 * Finds where a report uses a forbidden phrase as its own claim. In doubt it reports one: a writer whose denial is not
 * recognised can move it under [not_claimed], which works in any language.
 */
export function forbiddenClaims(sheet: Sheet, phrases: string[]): { phrase: string; line: number }[] {
  const disclaimers = sheet.parts.filter(({ marker }) => marker === 'not_claimed')
  const isSaid = (at: number): boolean =>
    !sheet.fenced.has(at) && !disclaimers.some(({ start, end }) => start <= at && at < end)
  const lines = sheet.lines.map((line, at) => (isSaid(at) ? tidy(line) : ''))
  // A wrapped sentence goes on over its line end, and a new item or paragraph does not.
  const wraps = (at: number): boolean =>
    !/^(#|$)/.test(lines[at] ?? '') && !/^\s*([-*+] |\d+[.)] |[|#>]|$)/.test(sheet.lines[at + 1] ?? '')
  const text = lines.map((line, at) => line + (wraps(at) ? ' ' : '\n')).join('')
  const lineAt = (index: number): number => {
    let end = 0
    return lines.findIndex((line) => (end += line.length + 1) > index) + 1
  }
  return phrases.flatMap((phrase) => {
    for (const { 0: found, index } of text.matchAll(patternOf(phrase))) {
      const before =
        text
          .slice(Math.max(0, index - NEAR_CHARS), index)
          .split('\n')
          .at(-1) ?? ''
      const after = text.slice(index + found.length, index + found.length + NEAR_CHARS)
      const onlyQuoted = QUOTED.test(before) && /^["”」.。]*\n/.test(after)
      if (!onlyQuoted && !DENIED_BEFORE.test(before) && !DENIED_AFTER.test(after))
        return [{ phrase, line: lineAt(index) }]
    }
    return []
  })
}
