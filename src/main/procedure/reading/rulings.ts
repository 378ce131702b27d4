// Accounts for all in a procedure's sections that did not become a step, or did so in doubt.
import { PASSING_REASONS, type ProcedureKind, type Ruling } from '../../../shared/model/procedure'
import type { Problem } from '../../../shared/model/workspace'
import { sourceAt } from '../../workspace/markdown/document'
import { plain } from '../../workspace/markdown/inline'
import { decisionKey, doubtOn, type Placed } from './doubts'
import type { Part } from './outline'
import { joinLines, type Passage, wordsOf } from './passages'
import { type Doubt, passedOver } from './records'
import type { Sources } from './sources'
import { opensWithOrder } from './wording'

const MAX_CHARS = 200

function firstWords({ table, lines }: Passage): string {
  const words = table
    ? `The table ${table.head}`
    : plain(
        joinLines(lines)
          .replace(/^(```|~~~).*/gm, '')
          .slice(0, 4 * MAX_CHARS),
      )
  return words.length > MAX_CHARS ? `${words.slice(0, MAX_CHARS)}…` : words
}

function doubtAbout(placed: Placed, sources: Sources, isStep: boolean): Doubt | null {
  const doubt = doubtOn(placed, sources)
  if (isStep) return doubt
  const isAside = sources.topics.get(placed.part) === 'aside'
  // Under a heading about results, a record is no surprise.
  if (doubt && !doubt.isStep) return { ...doubt, unclear: doubt.unclear && !isAside }
  if (!isAside) return passedOver('elsewhere')
  const { passage } = placed
  return passedOver('background', passage.list !== undefined || opensWithOrder(wordsOf(passage)))
}

/** `scope` has the procedure that each section belongs to, and `steps` the passages that became steps. */
export function rulingsOn(scope: Map<Part, ProcedureKind>, steps: ReadonlySet<Passage>, sources: Sources): Ruling[] {
  return [...scope].flatMap(([part, kind]) =>
    part.passages.flatMap((passage, at): Ruling[] => {
      if (passage.table && passage.table.head === part.passages[at - 1]?.table?.head) return []
      const isStep = steps.has(passage)
      const doubt = doubtAbout({ part, passage }, sources, isStep)
      if (!doubt) return []
      const [key, text] = [decisionKey({ part, passage }), firstWords(passage)]
      return [
        { ...doubt, isStep, key, kind, section: part.section.title, text, source: sourceAt(part.doc, passage.start) },
      ]
    }),
  )
}

export function unclearSteps(rulings: Ruling[]): Problem[] {
  return rulings
    .filter(({ unclear }) => unclear)
    .map(({ text, kind, isStep, reason, source }) => ({
      ...source,
      severity: 'warning',
      rule: 'unclear-step',
      message: `"${text}" is ${isStep ? 'taken as a step of' : 'left out of'} the ${kind}. ${PASSING_REASONS[reason]}. Say whether it is a step, under Procedure or with \`benchgate decide\`.`,
    }))
}
