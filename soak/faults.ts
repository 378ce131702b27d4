// `npm run soak:faults`: puts each known fault into a copy of the source, and reports whether the histories find it.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { inRoot } from '../scripts/programs.js'
import { FAULTS } from '../test/histories/faults'

const HISTORIES = 20_000
const EXPLORE = `import { explore } from './test/histories/explore'
await explore(${HISTORIES}, 1).catch(({ message }) => console.log(message.split('\\n').slice(0, 2).join(' ')))`

// Inside the project, so that the copy finds its libraries.
mkdirSync(inRoot('.cache'), { recursive: true })
const copy = mkdtempSync(inRoot('.cache', 'faults-'))
for (const folder of ['src/main', 'src/shared', 'test/histories'])
  cpSync(inRoot(folder), path.join(copy, folder), { recursive: true })
writeFileSync(path.join(copy, 'explore.mts'), EXPLORE)

const wanted = Object.entries(FAULTS).filter(([name]) => name.includes(process.argv[2] ?? ''))
for (const [name, edits] of wanted) {
  for (const [file, from, to] of edits) {
    const edited = path.join(copy, 'src/main', file)
    writeFileSync(
      edited,
      readFileSync(edited, 'utf8').replace(from, () => to),
    )
  }
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'explore.mts'], {
    cwd: copy,
    encoding: 'utf8',
  })
  const found = /^(Rule \d|Trip|Loss|Start|Sound|One state|Ending|Unit):/.test(stdout)
  console.log(`${found ? 'Found ' : 'MISSED'} ${name}. ${(stdout || stderr).trim()}`)
  if (!found) process.exitCode = 1
  for (const [file] of edits) cpSync(inRoot('src/main', file), path.join(copy, 'src/main', file))
}
rmSync(copy, { recursive: true })
