import { inWorker } from '../system/worker'
import { editing } from '../workspace/editing/file'
import { quoted } from '../workspace/editing/rich'
import { flatten } from '../workspace/markdown/document'
import { loadDoc } from '../workspace/markdown/load'

export const NOTES_FILE = 'SHARED_TASK_NOTES.md'
export const COMPLETE = 'ALL_WORK_STREAMS_COMPLETE'

/**
 * The phrase on a line of its own, with any formatting. In a sentence, a quotation or an open task it is not a claim.
 */
const CLAIM = new RegExp(
  `^\\s*(#+ |[-*+] (\\[x\\] )?)?[*_\`]*((status|signal)[*_]*:[*_]* *[*_\`]*)?${COMPLETE}[*_\`]*[.!]?\\s*$`,
  'i',
)

async function read(cwd: string): Promise<string> {
  return (await loadDoc(cwd, NOTES_FILE, []))?.lines.join('\n') ?? ''
}

/** Returns whether the notes claim completion, and removes the claim so that it counts only once. */
async function take(cwd: string): Promise<boolean> {
  let claimed = false
  if (!(await read(cwd)).includes(COMPLETE)) return false
  await editing(cwd, (edit) =>
    edit(NOTES_FILE, (draft) => {
      const { visible, blocks } = draft.doc
      const fenced = flatten(blocks).filter(({ type }) => type === 'fence' || type === 'code')
      const isClaim = (text: string, line: number): boolean =>
        text.includes(COMPLETE) && CLAIM.test(text) && !fenced.some(({ start, end }) => start <= line && line < end)
      const lines = visible.flatMap((text, line) => (isClaim(text, line) ? [line] : []))
      claimed = lines.length > 0
      return lines.reduceRight(
        (next, line) => next.replace({ line, column: 0 }, { line: line + 1, column: 0 }, ''),
        draft,
      )
    }),
  )
  return claimed
}

/** Adds another agent's words to the notes, as a quotation, in which nothing is a claim. */
function add(cwd: string, title: string, text: string): Promise<void> {
  const lines = [`## ${title}`, ...(text ? ['', ...quoted(text).split('\n')] : [])]
  return editing(cwd, (edit) => edit(NOTES_FILE, (draft) => draft.append('Shared task notes', lines)))
}

export const { readNotes, takeClaim, addNotes } = inWorker({ readNotes: read, takeClaim: take, addNotes: add })
