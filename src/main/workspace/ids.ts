import { blankTargets } from './markdown/inline'

export { compareIds } from '../../shared/counting-order'

/** The shape of any id: `REQ-001`, `E001`, `TEST-010A`, `SYS-PWR-2`, `FR1.2`. */
export const ID = String.raw`[A-Z][A-Z\d]{0,11}?(?:[-_][A-Z]{1,12}){0,3}[-_.]?\d{1,6}(?:\.\d{1,3}){0,3}[A-Za-z]?(?![A-Za-z\d])`
export const RECORD_ID = /^[EDH](?:\d{3,5}|\d{3}[A-Za-z])$/

/** Ranges are spelled out until one text holds this many ids; after that only their ends count. */
const MAX_SPELLED = 10_000
const START = new RegExp(String.raw`(?<![A-Za-z\d]|[A-Za-z\d]_)${ID}`, 'g')
const PARTS = /^(.*?)(\d+)([A-Za-z]?)$/
const NEXT =
  /(?:(?<range>[-–‑]|\s?(?:\.{2,3}|…)\s?|\s(?:–|to|through|thru)\s)|[/,+&、]|(?<loose>,? and |, | \/ ))(?<prefix>[A-Z][A-Z_-]{0,24})?(?<digits>\d{1,6})(?<suffix>[A-Z]?)(?![A-Za-z\d]|\.\d|-\d\d-)/y

export interface Mention {
  id: string
  index: number
  /** It lies inside a range, and is not itself written. */
  implied: boolean
}

/** Every id in a text, with ranges (`REQ-003..008`) and lists (`REQ-002/006`) spelled out. */
export function mentionsIn(markdown: string): Mention[] {
  const text = blankTargets(markdown).replaceAll('\u2011', '-')
  const found: Mention[] = []
  START.lastIndex = 0
  for (let match = START.exec(text); match; match = START.exec(text)) {
    const { index } = match
    found.push({ id: match[0], index, implied: false })
    const [, prefix = '', first = ''] = PARTS.exec(match[0]) ?? []
    let last = Number(first)
    for (;;) {
      NEXT.lastIndex = START.lastIndex
      const next = NEXT.exec(text)?.groups
      if (!next?.digits) break
      const { digits, range, loose, suffix } = next
      // A bare number after a space is as likely a count ("E003, 120 samples") unless it is padded like an id.
      const spaced = Boolean(loose) || /\s/.test(range ?? '')
      const fits = digits.length === first.length && (!spaced || digits.startsWith('0'))
      if (next.prefix ? next.prefix !== prefix : !fits) break
      const number = Number(digits)
      if (range && !next.prefix && number <= last) break
      if (range && found.length + number - last <= MAX_SPELLED) {
        while (++last < number)
          found.push({ id: prefix + String(last).padStart(first.length, '0'), index, implied: true })
      }
      found.push({ id: prefix + digits + suffix, index, implied: false })
      last = number
      START.lastIndex = NEXT.lastIndex
    }
  }
  return found
}

export function idsIn(markdown: string, accept: (id: string) => boolean): string[] {
  return [...new Set(mentionsIn(markdown).map(({ id }) => id))].filter(accept)
}

/** The ids that open a text, as `D002 / E005 - Title` opens with two, and what follows them. */
export function openingIds(text: string): { ids: string[]; rest: string } {
  const opening = OPENING.exec(text)?.[0] ?? ''
  return { ids: idsIn(opening, () => true), rest: text.slice(opening.length) }
}

const OPENING = new RegExp(
  String.raw`^${ID}(?:(?:\s*[/,+&、]\s*|,? and |[-–]|\.{2,3}| through | to )(?:${ID}|0\d+\b|(?<!\s)\d{3,}\b))*`,
)

export const isTest = (id: string): boolean => id.startsWith('TEST-')
export const isRequirement = (id: string): boolean => id.startsWith('REQ-')
export const isRecord = (id: string): boolean => RECORD_ID.test(id)
export const isEvidence = (id: string): boolean => id.startsWith('E') && isRecord(id)

export function numberOf(id: string): number {
  return Number(PARTS.exec(id)?.[2] ?? 0)
}

/** `TEST-010A` is a part of `TEST-010`. */
export const isWithin = (id: string, whole: string): boolean =>
  id === whole || id.replace(/(?<=\d)[A-Za-z]$/, '') === whole
