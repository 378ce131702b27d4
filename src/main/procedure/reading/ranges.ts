import { parseBand } from '../../../shared/limit'
import type { StatedRange } from '../../../shared/model/procedure'
import { isKnownUnit, normaliseUnit } from '../../../shared/quantity'
import { blankCode, plain } from '../../workspace/markdown/inline'

const OTHER_UNITS = new Set('% %RH °C °F ° K ppm ppb rpm dB dBm psi sccm lux lx Vpp mVpp Vrms mVrms Nm'.split(' '))

const NUMBER = String.raw`[+\-−]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?(?![,.]?\d)`
const UNIT = String.raw`(?:° ?[CF]\b|[\p{L}%°℃][\p{L}²³]*(?:/\p{L}+[²³]?)?)(?![\p{L}\d])`
const value = (name: string): string => String.raw`(?<${name}>${NUMBER})(?: ?(?!(?:to|and)\b)(?<${name}Unit>${UNIT}))?`
const AT_MOST = 'at most|up to|below|under|less than|lower than|max(?:imum)?(?: of)?|<=?|≤'
const AT_LEAST = 'at least|above|over|more than|greater than|higher than|exceeds?|min(?:imum)?(?: of)?|>=?|≥'
const STATED = new RegExp(
  String.raw`(?<![\p{L}\d.,:/_–-])(?:(?<between>between )?${value('low')}(?<joint> to | and | ?(?:–|-|\.\.\.?|…|±|\+/-) ?)${value('high')}` +
    String.raw`|(?<not>(?:no|not|never) (?:(?:be|go|rise|fall|drop) )?)?(?:(?<most>${AT_MOST})|${AT_LEAST}) ?${value('bound')})`,
  'giu',
)

function isUnit(unit: string | undefined): unit is string {
  // "Slots 1 to 6 a second time" is not in amperes.
  return (
    unit !== undefined && !/^(a|as|am|d)$/.test(unit) && (isKnownUnit(unit) || OTHER_UNITS.has(normaliseUnit(unit)))
  )
}

function limitOf(found: Record<string, string | undefined>, clause: string): string | null {
  const { low, lowUnit, high, highUnit, joint = '', bound, boundUnit } = found
  const quantity = (number = '', unit = ''): string => `${number} ${normaliseUnit(unit)}`.trim()
  // A bound in a condition or a prohibition is what must not be seen, and would judge the wrong way round.
  if (/\b(if|unless|abort|stop|fails?|not|never|no|avoid|outside|trips?)\b|n['’]t\b/i.test(clause)) return null
  if (bound) {
    if (!isUnit(boundUnit) || (found.not && /\bat |max|min|up to/i.test(found.text ?? ''))) return null
    if (/^(over|up to)/i.test(found.text ?? '') && /^(m?s|min|h)$/.test(normaliseUnit(boundUnit))) return null
    return `${Boolean(found.most) === Boolean(found.not) ? 'at least' : 'at most'} ${quantity(bound, boundUnit)}`
  }
  if (!isUnit(highUnit) || (lowUnit && !isUnit(lowUnit)) || (joint === ' and ' && !found.between)) return null
  if (/\b(stages?|steps?|slots?|pins?|channels?|pages?|tests?) $/i.test(clause)) return null
  const tolerance = /±|\+/.test(joint)
  if (tolerance && highUnit === '%' && !lowUnit) return null
  return `${quantity(low, lowUnit ?? highUnit)} ${tolerance ? '±' : 'to'} ${quantity(high, highUnit)}`
}

/** The ranges that prose states with a unit. "Below" and "above" become inclusive bounds, and `text` keeps the word. */
export function rangesIn(prose: string): StatedRange[] {
  const words = prose
    .split(/\n\s*\n/)
    .map((part) => plain(blankCode(part)))
    .join('; ')
  const ranges = new Map<string, StatedRange>()
  for (const { 0: text, index, groups } of words.matchAll(STATED)) {
    const clause =
      words
        .slice(Math.max(0, index - 200), index)
        .split(/[.;:,] |\band\b/)
        .at(-1) ?? ''
    const limit = limitOf({ ...groups, text }, clause)
    if (limit && isBand(limit) && !ranges.has(limit)) ranges.set(limit, { text, limit })
  }
  return [...ranges.values()]
}

function isBand(limit: string): boolean {
  try {
    parseBand(limit)
    return true
  } catch {
    return false
  }
}
