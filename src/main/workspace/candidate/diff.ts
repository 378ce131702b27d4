import { structuredPatch } from 'diff'
import type { Diff, DiffLine } from '../../../shared/model/gate'
import { inWorker } from '../../system/worker'

export const MAX_DIFF_BYTES = 2 ** 20
const DIFF_TIMEOUT_MS = 1000

/** Two versions of a file, line by line. Null stands for one that cannot be shown as text. */
function compare(name: string, before: string | null, after: string | null): Diff {
  if (before === null || after === null) {
    return { path: name, lines: [], note: 'A binary file, a link or a file over 1 MB: only its hash is compared.' }
  }
  const patch = structuredPatch(name, name, before, after, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS })
  if (!patch) return { path: name, lines: [], note: 'Too much has changed to compare line by line.' }
  const lines: DiffLine[] = []
  for (const hunk of patch.hunks) {
    if (hunk.newStart > 1) lines.push({ kind: 'gap', text: '', before: null, after: null })
    let { oldStart, newStart } = hunk
    for (const line of hunk.lines.filter((text) => !text.startsWith('\\'))) {
      const kind = line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : 'context'
      const [old, current] = [kind === 'added' ? null : oldStart++, kind === 'removed' ? null : newStart++]
      lines.push({ kind, text: line.slice(1), before: old, after: current })
    }
  }
  return { path: name, lines, note: null }
}

export const { diffOf } = inWorker({ diffOf: compare })
