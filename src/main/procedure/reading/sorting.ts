import { PROCEDURE_KINDS, type ProcedureKind } from '../../../shared/model/procedure'
import { plain, sentences } from '../../workspace/markdown/inline'
import { asksSomething, decisionOn, listsOrders, type Placed } from './doubts'
import { lineage, type Part } from './outline'
import { isBench, joinLines, type Passage, wordsOf } from './passages'
import type { Sources } from './sources'
import {
  isInstruction,
  isPointer,
  mentionsShutdown,
  opensWithOrder,
  switchesOff,
  tellsRollback,
  tellsShutdown,
  topicOfLabel,
} from './wording'

const isAboutSoftware = ({ doc }: Part): boolean =>
  /(^|\/)(readme|design|architecture|api|protocol|changelog|contributing)\.md$/i.test(doc.file)

/** The kinds that a passage's own label names, as in "**Rollback:** reinstall the old release". */
function labelled(passage: Passage): ProcedureKind[] | null {
  const text = joinLines(passage.lines, 'words').replace(passage.form === 'row' ? /^\*\*[^*]+:\*\* (.*)/ : /^$/, '$1:')
  const label = /^(?:\*\*|__)([^*_\n]+)(?:\*\*|__)|^([^:\n]{1,60}):(?:\s|$)/.exec(text)
  const topic = label && topicOfLabel(plain(label[1] ?? label[2] ?? ''))
  return Array.isArray(topic) ? topic : null
}

/** Chooses among the kinds that one heading names. `running` is what the passage before was taken for. */
function choose(passage: Passage, kinds: ProcedureKind[], running: ProcedureKind[]): ProcedureKind[] {
  const said = sentences(wordsOf(passage))
  const withValidation = kinds.includes('validation')
  const kindOf = (sentence: string): ProcedureKind[] => [
    ...((withValidation ? tellsShutdown(sentence) : switchesOff(sentence) && !/roll[- ]?back/i.test(sentence))
      ? ['shutdown' as const]
      : []),
    ...(tellsRollback(sentence) ? ['rollback' as const] : []),
  ]
  const opening = kindOf(said[0] ?? '')
  const found = new Set([...(opening.length ? [] : running), ...said.flatMap(kindOf)])
  if (withValidation && passage.form === 'task') return running
  const chosen = kinds.filter((kind) => found.has(kind))
  return chosen.length ? chosen : running
}

/** The procedures that a section, or the nearest one above it, is about. */
export function enclosingKinds(part: Part, sources: Sources): ProcedureKind[] | undefined {
  return lineage(part)
    .map((each) => sources.topics.get(each))
    .find((topic) => Array.isArray(topic))
}

/** Whether a passage is a step though its heading is about results or background. */
function instructs(placed: Placed, sources: Sources): boolean {
  const { form, code, list } = placed.passage
  if (decisionOn(placed, sources) || form === 'warning' || code.some(isBench)) return true
  const words = wordsOf(placed.passage)
  return (
    form !== 'row' && (isInstruction(words) || (list !== undefined && (opensWithOrder(words) || listsOrders(list))))
  )
}

function sortPart(part: Part, sources: Sources): [Passage, ProcedureKind[]][] {
  const topic = sources.topics.get(part) ?? null
  const enclosing = enclosingKinds(part, sources)
  const kinds = Array.isArray(topic) ? topic : []
  let running = kinds.slice(0, 1)
  let leadIn: ProcedureKind[] | null = null
  const sorted = part.passages.flatMap((passage): [Passage, ProcedureKind[]][] => {
    if (passage.form === 'paragraph') leadIn = null
    if (passage.form === 'paragraph' && kinds.includes('validation')) running = ['validation']
    if (!asksSomething({ part, passage }, sources)) return []
    const words = wordsOf(passage)
    // A numbered step stays in its sequence whatever it is called, and a reason to abort stays with its stage.
    const stays = passage.form === 'task' || (kinds.length === 1 && /^(abort|stop)\b/i.test(words))
    const label = stays && kinds.includes('validation') ? null : labelled(passage)
    let own = leadIn ?? kinds
    if (
      label &&
      (!label.includes('validation') || kinds.includes('validation')) &&
      (topic !== 'aside' || isInstruction(words))
    ) {
      own = label
    } else if (!leadIn && kinds.length > 1) own = choose(passage, kinds, running)
    else if (!leadIn && topic === 'aside' && enclosing) {
      own = instructs({ part, passage }, sources) ? enclosing.slice(0, 1) : []
    }
    if (passage.form === 'paragraph' && words.endsWith(':') && own !== kinds && own.length) leadIn = own
    if (own.length && !kinds.includes('validation')) running = own.slice(-1)
    return [[passage, own]]
  })
  // Under "Shutdown and rollback", steps that cannot be told apart serve as both.
  const missing = kinds.includes('validation')
    ? []
    : kinds.filter((kind) => !sorted.some(([, own]) => own.includes(kind)))
  if (kinds.length > 1 && !sources.parts.some(({ parent }) => parent === part))
    for (const entry of sorted) entry[1] = [...entry[1], ...missing]
  return sorted.flatMap(([passage, own], index) => {
    const warned =
      passage.form === 'warning' && kinds.length > 1 && sorted.slice(index).find(([next]) => next.form !== 'warning')
    return [[passage, warned ? warned[1] : own]] as [Passage, ProcedureKind[]][]
  })
}

/** Where no section is about an ending, a sentence may still tell it. A guess never takes a `bench` block along. */
function toldInPassing(kind: 'shutdown' | 'rollback', { part, passage }: Placed, sources: Sources): boolean {
  if (passage.form === 'warning' || passage.code.some(isBench)) return false
  if (labelled(passage)?.includes(kind)) return true
  const inProcedure = Array.isArray(sources.topics.get(part))
  if (isPointer(joinLines(passage.lines))) return false
  return sentences(wordsOf(passage)).some((sentence) => {
    if (kind === 'shutdown')
      return isInstruction(sentence) && (tellsShutdown(sentence) || (inProcedure && mentionsShutdown(sentence)))
    if (!tellsRollback(sentence)) return false
    return isInstruction(sentence) || /\broll[- ]?back( \w+)?( is| means| consists| needs| requires|:)/i.test(sentence)
  })
}

/** Sorts every passage into the procedures that it belongs to, in document order. */
export function sortPassages(sources: Sources): Record<ProcedureKind, Placed[]> {
  const all = sources.parts.flatMap((part) =>
    sortPart(part, sources).map(([passage, kinds]) => ({ part, passage, kinds })),
  )
  const sorted: Record<ProcedureKind, Placed[]> = { validation: [], shutdown: [], rollback: [] }
  for (const kind of PROCEDURE_KINDS) {
    const found = all.filter(({ kinds }) => kinds.includes(kind))
    // A README or a design note counts only where nothing else tells the procedure.
    const proper = found.filter(
      (placed) => !isAboutSoftware(placed.part) || placed.passage.code.some(isBench) || decisionOn(placed, sources),
    )
    sorted[kind] = proper.some(({ part }) => !isAboutSoftware(part)) ? proper : found
    if (kind !== 'validation' && !sorted[kind].length)
      sorted[kind] = all.filter((placed) => toldInPassing(kind, placed, sources))
  }
  return sorted
}
