import { stat } from 'node:fs/promises'
import path from 'node:path'
import { matcher } from '../system/walk'
import { resolveInside } from '../system/paths'
import { isEnvironment } from '../workspace/candidate/files'

const WORD = /"([^"]*)"|'([^']*)'|(>+|[^\s"'=<>|;&,()]+)/g
/** What follows one of these is written by the command, not read by it. */
const BEFORE_OUTPUT = /^(>+|-o|tee|--?(out|output|log|save|results?)([-_]?(file|dir|path|csv|json))?)$/i

/** A file's path from the root, or null where a word names none. One behind a link that leads out keeps its given name. */
async function fileAt(root: string, relative: string): Promise<string | null> {
  const given = path.posix.normalize(relative)
  if (/^(\/|[a-z]:|\.\.(\/|$))/i.test(given)) return null
  const file = await resolveInside(root, given).catch(async () =>
    (await isEnvironment(root, given)) ? null : path.join(root, given),
  )
  // Most words of a command are no path at all.
  const entry = file ? await stat(file).catch(() => null) : null
  return file && entry?.isFile() ? path.relative(root, file).split(path.sep).join('/') : null
}

/** The workspace's files that commands name as inputs, as paths from its root. `results` are the globs that they write. */
export async function inputFiles(root: string, commands: (string | string[])[], results: string[]): Promise<string[]> {
  const found = new Set<string>()
  for (const command of commands) {
    const words = Array.isArray(command)
      ? command.flatMap((word) => word.split('='))
      : [...command.matchAll(WORD)].map((match) => match[1] ?? match[2] ?? match[3] ?? '')
    for (const [index, word] of words.entries()) {
      if (BEFORE_OUTPUT.test(words[index - 1] ?? '')) continue
      // A tool may wrap a path in settings of its own, as in avrdude's flash:w:fw.hex:i.
      for (const part of new Set([word, ...word.split(/[:@\s]/)].filter(Boolean))) {
        const relative = path.isAbsolute(part) ? path.relative(root, part) : part
        const file = await fileAt(root, relative.replaceAll('\\', '/'))
        if (file) found.add(file)
      }
    }
  }
  const isResult = matcher(results)
  return [...found].filter((file) => !isResult(file) || !/^outputs\//i.test(file))
}
