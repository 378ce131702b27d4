// Whether words that are no readings could change what the readings mean.
import { convert, isKnownUnit, normaliseUnit } from '../../../shared/quantity'
import type { Column } from './layout'
import { isUnit } from './units'

/** A unit that follows no number, as in "now in mV". In "Board A" and "in a hurry" there is none. */
const NAMED_UNIT = /(?:\b(?:in|to|now|units?|einheit)\b[\s:=]*|[[(])(?![a-rt-z](?!\p{L}))([\p{L}°%]+)/gu
const PREFIXED_UNIT = /(?<![\d\p{L}]|\d\s)([pnuµμmk](?:[VAWΩ]|Ohm)|[nuµμm]s|[kMG]Hz)(?!\p{L})/gu
const MULTIPLIER = /\b(?:scal(?:e|ing)[ _]?factor|multiplier|(?:multipl|divid|scal)[a-z]* by)\W*(\d[\d.,e+-]*)/i
const SETTING =
  /(?<![a-z])(scal(e|ed|ing)|gain|factor|attenuation|offset|shunt|divider|ratio|interval|rate|period|increment|time ?base|delta|dt)(?![a-z]).*\d/i
const TIMES = /(?<![\p{L}\d])([x×] ?10+|10+ ?[x×]|10+:1|1:10+)(?![\p{L}\d:])/iu
const SWAP = /\b(swapped|(columns?|channels?) .*(order|reversed|exchanged))/i

function unitsIn(text: string): string[] {
  const lowered = text.replace(/\b(in|to|now|units?|einheit)\b/gi, (word) => word.toLowerCase())
  const found = [...lowered.matchAll(NAMED_UNIT), ...text.matchAll(PREFIXED_UNIT)]
  return found.map(([, unit = '']) => normaliseUnit(unit)).filter(isUnit)
}

const isRescaled = (unit: string, columns: Column[]): boolean =>
  isKnownUnit(unit) && columns.some((column) => column.unit !== unit && convert({ value: 1, unit }, column.unit))

const isForeign = (unit: string, columns: Column[]): boolean => columns.every((column) => column.unit !== unit)

/** For words above or below a table. Settings are usual there, so only a multiplier or a contradicting unit counts. */
export function contradicts(text: string, columns: Column[]): boolean {
  const factor = MULTIPLIER.exec(text)?.[1]
  if (factor) return Number(factor.replace(',', '.')) !== 1
  const isStatement = /\b(units?|einheit)\b/i.test(text) || (/\bin\b/i.test(text) && !/\s[\d.]+$/.test(text))
  return isStatement && unitsIn(text).some((unit) => isForeign(unit, columns) && isRescaled(unit, columns))
}

/** For words between rows of values. */
export const announcesChange = (text: string, columns: Column[]): boolean =>
  [MULTIPLIER, SETTING, TIMES, SWAP].some((pattern) => pattern.test(text)) ||
  unitsIn(text).some((unit) => isForeign(unit, columns) || isRescaled(unit, columns))
