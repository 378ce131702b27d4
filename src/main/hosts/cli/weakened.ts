import type { Weakening } from '../../../shared/model/gate'
import { describeWeakening, diffLines, WEAKENED_TITLE } from '../../../shared/model/code-checks'

const FILES_SHOWN = 10
const LINES_SHOWN = 20

/** Nothing when there is none. */
export function tellWeakened(weakened: Weakening[] = []): string[] {
  const each = weakened.flatMap((one, at) => [
    `!   ${describeWeakening(one)}`,
    ...(at < FILES_SHOWN ? diffLines(one.diff, LINES_SHOWN).map((line) => `      ${line}`) : []),
  ])
  return each.length ? [`! ${WEAKENED_TITLE}:`, ...each] : []
}
