import type { Weakening } from '../../../shared/model/gate'
import {
  describeSkipped,
  describeWeakening,
  diffLines,
  type SkippedCodeCheck,
  WEAKENED_TITLE,
} from '../../../shared/model/code-checks'
import { quoted } from '../../workspace/editing/rich'
import { bullets, section } from '../prompts'

const FILES_SHOWN = 20
const LINES_SHOWN = 80

/** The roles that judge another agent's work. */
const JUDGES = /confirm|review|evaluator/

/** What an agent is told of the code checks, beyond their results. */
export function codeCheckNotes(role: string, weakened: Weakening[], skipped: SkippedCodeCheck[]): string {
  const told = JUDGES.test(role)
    ? [
        'Agents changed these while they worked. Read each change. If a code check now checks less than it should, the work is not done: say so, and claim nothing.\n',
        ...weakened.flatMap((each, at) => [
          `- ${describeWeakening(each)}`,
          at < FILES_SHOWN && quoted(diffLines(each.diff, LINES_SHOWN).join('\n')),
        ]),
      ]
    : [
        'The operator is shown these changes. Undo any that the work does not need.\n',
        ...bullets(weakened.map(describeWeakening)),
      ]
  return (
    section(
      'Code checks that did not run. Installing a tool is for the operator',
      bullets(skipped.map(describeSkipped)),
    ) + section(WEAKENED_TITLE, weakened.length ? told : [])
  )
}
