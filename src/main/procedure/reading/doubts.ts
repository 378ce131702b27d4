// Is this passage a step? The operator's decision comes first, and then its shape and its words.
import { sha256 } from '../../system/files'
import { isShell } from './commands'
import type { Part } from './outline'
import { isBench, joinLines, keyOf, type Passage, wordsOf } from './passages'
import { type Doubt, isForm, keptInDoubt, passedOver } from './records'
import type { Sources } from './sources'
import { isInstruction, opensWithOrder, remarkOf } from './wording'

export interface Placed {
  part: Part
  passage: Passage
}

export function decisionKey({ part, passage }: Placed): string {
  return sha256(`${part.section.id}\n${passage.table?.head ?? keyOf(passage.lines)}`).slice(0, 16)
}

/** A step with a `bench` block cannot be left out. */
export function decisionOn(placed: Placed, { decisions }: Sources): boolean | undefined {
  return decisions.size && !placed.passage.code.some(isBench) ? decisions.get(decisionKey(placed)) : undefined
}

/** Works something out once for all the items of a list. */
function perList(find: (list: Passage[]) => boolean): (list: Passage[] | undefined) => boolean {
  const known = new WeakMap<Passage[], boolean>()
  return (list) => list !== undefined && (known.get(list) ?? known.set(list, find(list)).get(list) === true)
}

const remarkIn = (passage: Passage): ReturnType<typeof remarkOf> => remarkOf(joinLines(passage.lines, 'words'))
const listsFields = perList((list) => isForm(list.map((item) => joinLines(item.lines))))
const listsResults = perList((list) => list.every((item) => remarkIn(item) === 'results'))

/** Whether a list tells the reader to do things, whatever heading it stands under. */
export const listsOrders = perList((list) => {
  const orders = list.map(wordsOf).filter((words) => opensWithOrder(words) || isInstruction(words))
  return orders.length * 2 >= list.length
})

const asksForWork = (words: string): boolean =>
  (isInstruction(words) || opensWithOrder(words)) && !/\b(template|format)\b/i.test(words)

function doubtOfContent(passage: Passage, { pointers }: Sources): Doubt | null {
  const { form, code, lines, list, table } = passage
  if (pointers.has(passage)) return passedOver('link')
  if (table) return table.doubt
  if (form === 'row' || form === 'warning' || code.some((each) => isBench(each) || isShell(each))) return null
  if (lines.some(({ role }) => role === 'hazard')) return null
  if (listsFields(list) && !asksForWork(wordsOf(passage).replace(/^[^:]*:/, ''))) return passedOver('template', true)
  if (!list && isForm(lines.map(({ text }) => text)) && !code.length) return passedOver('template', true)
  if (!list && code.some(({ content }) => isForm(content.split('\n'))))
    return asksForWork(wordsOf(passage)) ? keptInDoubt('template') : passedOver('template', true)
  const remark = form === 'code' ? null : remarkIn(passage)
  if (form !== 'task')
    return remark && passedOver(remark === 'results' ? remark : 'remark', form === 'bullet' && remark !== 'empty')
  if (remark !== 'results') return null
  return listsResults(list) ? passedOver('results', true) : keptInDoubt('results')
}

const doubts = new WeakMap<Sources, Map<Passage, Doubt | null>>()

function doubtsIn({ passages }: Part, sources: Sources): (Doubt | null)[] {
  const own = passages.map((passage) => doubtOfContent(passage, sources))
  return passages.map((passage, at) => {
    const next = own[at + 1]
    const isRecord = next && !next.isStep && (next.reason === 'results' || next.reason === 'template')
    const words = isRecord && passage.form === 'paragraph' && !passage.code.length ? wordsOf(passage) : ''
    // The words that lead in to a record go with it.
    return own[at] ?? (isRecord && words.endsWith(':') && !asksForWork(words) ? passedOver(next.reason, true) : null)
  })
}

/** Null for what is plainly a step. */
export function doubtOn(placed: Placed, sources: Sources): Doubt | null {
  const isStep = decisionOn(placed, sources)
  if (isStep !== undefined) return { reason: 'decided', isStep, unclear: false }
  const { part, passage } = placed
  const known = doubts.get(sources) ?? new Map<Passage, Doubt | null>()
  doubts.set(sources, known)
  if (!known.has(passage)) {
    const found = doubtsIn(part, sources)
    part.passages.forEach((each, at) => known.set(each, found[at] ?? null))
  }
  return known.get(passage) ?? null
}

/** Whether there is anything in a passage for an operator to do or confirm. */
export const asksSomething = (placed: Placed, sources: Sources): boolean => doubtOn(placed, sources)?.isStep ?? true
