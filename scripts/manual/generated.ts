// Each file that is made from the code, as it should be now. A page keeps what stands above its mark.
import { readFileSync } from 'node:fs'
import { inRoot } from '../programs.js'
import { commandSections } from './commands'
import { instrumentTables, profileChecks } from './instruments'
import { keyTables } from './keys'
import { schemaFiles } from './schemas'

const MARK = '<!-- npm run manual writes all that follows. -->\n'

function page(file: string, parts: string[]): string {
  const [written] = readFileSync(inRoot(file), 'utf8').replaceAll('\r\n', '\n').split(MARK)
  return `${written}${MARK}\n${parts.join('\n\n')}\n`
}

export async function generatedFiles(): Promise<Record<string, string>> {
  const pages = {
    'docs/reference/commands.md': commandSections(),
    'docs/reference/bench-keys.md': keyTables('bench'),
    'docs/reference/profile-keys.md': keyTables('profile'),
    'docs/reference/step-keys.md': keyTables('steps'),
    'docs/reference/loop-keys.md': keyTables('loop'),
    'docs/reference/instruments.md': await instrumentTables(),
    'docs/tried.md': await profileChecks(),
  }
  return Object.fromEntries([
    ...Object.entries(pages).map(([file, parts]) => [file, page(file, parts)]),
    ...Object.entries(schemaFiles()).map(([name, json]) => [`resources/schemas/${name}`, json]),
  ])
}
