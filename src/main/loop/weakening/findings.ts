// Compares earlier versions of files with the folder as it is now. What has been put back is no longer reported.
import { stat } from 'node:fs/promises'
import type { Weakening } from '../../../shared/model/gate'
import { readText } from '../../system/files'
import { resolveInside } from '../../system/paths'
import { maskSecrets } from '../../system/secrets'
import { inWorker } from '../../system/worker'
import { diffOf, MAX_DIFF_BYTES } from '../../workspace/candidate/diff'
import type { CodeCheck } from '../config'
import { judge, mayHoldTests } from './judge'
import { type CodeCheckScript, codeCheckScripts, hollowScripts, type Reader } from './scripts'
import { testsIn } from './tests'

const DIFF_LINES = 200
const LINE_CHARS = 300

/** A file as it was before a change. */
export interface Earlier {
  file: string
  /** Empty for a file that was absent. */
  text: string
  /** Whether an agent had made the file. */
  own: boolean
}

export const readerOf =
  (cwd: string): Reader =>
  async (file) => {
    // A command may name anything, such as a program outside the folder.
    const real = await resolveInside(cwd, file).catch(() => null)
    const entry = real ? await stat(real) : null
    const text = real && entry?.isFile() && entry.size <= MAX_DIFF_BYTES ? await readText(real) : null
    return text === null || text.includes('\0') ? null : text.replaceAll('\r\n', '\n')
  }

const describeHollow = ({ codeCheck, script }: CodeCheckScript): string =>
  `${script ? `The "${script}" script` : 'It'} cannot fail, so the code check "${codeCheck}" checks nothing.`

export const { findWeakenings, findHollowCodeChecks } = inWorker({
  /** Gives a finding, or null, for each earlier version. `testFiles` are those that a test may have moved to. */
  async findWeakenings(
    cwd: string,
    codeChecks: CodeCheck[],
    earlier: Earlier[],
    testFiles: string[],
  ): Promise<(Weakening | null)[]> {
    const read = readerOf(cwd)
    const scripts = await codeCheckScripts(codeChecks, read)
    const hollow = await hollowScripts(scripts, read)
    const tests = []
    for (const file of testFiles.filter(mayHoldTests)) tests.push({ file, tests: testsIn((await read(file)) ?? '') })
    const found: (Weakening | null)[] = []
    for (const { file, text, own } of earlier) {
      const [before, now] = [text.replace(/^\uFEFF/, ''), (await read(file)) ?? '']
      const elsewhere = tests.flatMap((other) => (other.file === file ? [] : other.tests))
      const wasHollow = await hollowScripts(hollow, async () => before || null)
      const emptied = hollow.filter((each) => each.file === file && !wasHollow.includes(each)).map(describeHollow)
      const sentences = emptied.length ? emptied : judge({ file, before, now, own }, scripts, elsewhere)
      if (sentences.length === 0) {
        found.push(null)
        continue
      }
      const diff = await diffOf(file, await maskSecrets(before), await maskSecrets(now))
      const lines = diff.lines.slice(0, DIFF_LINES).map((line) => ({ ...line, text: line.text.slice(0, LINE_CHARS) }))
      const note = diff.lines.length > DIFF_LINES ? `These are the first ${DIFF_LINES} lines.` : diff.note
      found.push({ path: file, what: await maskSecrets(sentences.join(' ')), diff: { ...diff, lines, note } })
    }
    return found
  },

  /** Says of each code check that cannot fail why not, whoever made it so. */
  async findHollowCodeChecks(cwd: string, codeChecks: CodeCheck[]): Promise<{ codeCheck: string; text: string }[]> {
    const read = readerOf(cwd)
    const hollow = await hollowScripts(await codeCheckScripts(codeChecks, read), read)
    return hollow.map((each) => ({ codeCheck: each.codeCheck, text: `${each.file}: ${describeHollow(each)}` }))
  },
})
