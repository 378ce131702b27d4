import { stat } from 'node:fs/promises'
import path from 'node:path'
import { matcher } from '../system/walk'
import { resolveInside } from '../system/paths'

const WORD = /"([^"]*)"|'([^']*)'|(>+|[^\s"'=<>|;&,()]+)/g
/** What follows one of these is written by the command, not read by it. */
const BEFORE_OUTPUT = /^(>+|-o|tee|--?(out|output|log|save|results?)([-_]?(file|dir|path|csv|json))?)$/i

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
        const file = await resolveInside(root, relative.replaceAll('\\', '/')).catch(() => null)
        if (file && (await stat(file)).isFile()) found.add(path.relative(root, file).split(path.sep).join('/'))
      }
    }
  }
  const isResult = matcher(results)
  return [...found].filter((file) => !isResult(file) || !/^outputs\//i.test(file))
}
