import { distance } from 'fastest-levenshtein'

const plain = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '')
const lettersOf = (word: string): string => [...word].sort().join('')

/** Between 0 and 1. A word that begins or ends the other, as `ack` does `acknowledge`, is nearer than its edits say. */
function apart(a: string, b: string): number {
  const [short, long] = a.length < b.length ? [a, b] : [b, a]
  // Two letters that have changed places are one slip, not two.
  const edits = (distance(short, long) / Math.max(1, long.length)) * (lettersOf(a) === lettersOf(b) ? 0.5 : 1)
  return short.length > 2 && (long.startsWith(short) || long.endsWith(short)) ? edits / 3 : edits
}

/** The choice that was most likely meant. Of equals, the first. */
function nearestWord(written: string, choices: readonly string[]): string | undefined {
  const word = plain(written.slice(0, 100))
  return choices.toSorted((a, b) => apart(word, plain(a)) - apart(word, plain(b)))[0]
}

/** As in `The nearest is "ack". Use one of ack, send.` Other spellings of one choice are listed once. */
export function adviseChoice(written: string, choices: readonly string[]): string {
  const distinct = choices.filter((each, at) => choices.findIndex((other) => plain(other) === plain(each)) === at)
  if (distinct.length === 0) return 'Leave it out.'
  if (distinct.length === 1) return `The only one is "${distinct[0]}".`
  return `The nearest is "${nearestWord(written, distinct)}". Use one of ${distinct.join(', ')}.`
}
