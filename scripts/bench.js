// `npm run bench [-- NAME...]`: runs each file in bench/, or the named ones, in a process of its own.
import { readdirSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { inRoot, run } from './programs.js'
import { setUp } from './setup.js'

const all = readdirSync(inRoot('bench'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => path.basename(file, '.ts'))
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all
const unknown = wanted.find((name) => !all.includes(name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Use any of ${all.join(', ')}.`)
  process.exit(2)
}

await setUp()
console.log(`${os.availableParallelism()} × ${os.cpus()[0]?.model}, ${os.type()}, Node ${process.versions.node}`)
for (const name of wanted) {
  console.log(`\n${name}`)
  if (!(await run([process.execPath, '--import', 'tsx', inRoot('bench', `${name}.ts`)]))) process.exitCode = 1
}
