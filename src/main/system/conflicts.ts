/** Where git could not merge two texts. `base` is there only in the diff3 styles. */
export interface Hunk {
  sides: [ours: string[], theirs: string[]]
  base: string[] | null
}

/** A line that both sides have, or a hunk. */
export type Part = string | Hunk
export type SideIndex = 0 | 1

export const isMarker = (line: string): boolean => /^(?:(?:<{7}|\|{7}|>{7})(?: |$)|={7}$)/.test(line)

/** Splits a text at git's conflict markers. A marker that belongs to no whole hunk is an ordinary line. */
export function splitConflicts(text: string): Part[] {
  const lines = text.split(/\r?\n/)
  const parts: Part[] = []
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string
    const next = (mark: string, from: number): number =>
      lines.findIndex((each, index) => index > from && each.startsWith(mark) && isMarker(each))
    const middle = line.startsWith('<<<<<<< ') ? next('=', at) : -1
    const end = middle < 0 ? -1 : next('>', middle)
    if (end < 0) {
      parts.push(line)
      continue
    }
    const base = next('|', at)
    const hasBase = base >= 0 && base < middle
    parts.push({
      sides: [lines.slice(at + 1, hasBase ? base : middle), lines.slice(middle + 1, end)],
      base: hasBase ? lines.slice(base + 1, middle) : null,
    })
    at = end
  }
  return parts
}

export const isConflicted = (parts: Part[]): boolean => parts.some((part) => typeof part !== 'string')

/** The text as it would be if each hunk were settled for one side. */
export const sideOf = (parts: Part[], side: SideIndex): string[] =>
  parts.flatMap((part) => (typeof part === 'string' ? part : part.sides[side]))

export function withMarkers(parts: Part[]): string[] {
  return parts.flatMap((part) => {
    if (typeof part === 'string') return part
    const base = part.base ? ['||||||| base', ...part.base] : []
    return ['<<<<<<< ours', ...part.sides[0], ...base, '=======', ...part.sides[1], '>>>>>>> theirs']
  })
}
