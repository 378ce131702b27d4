// `npm start [-- ARGUMENTS]`: sets up a fresh clone and runs benchgate, by default on the demo.
import { pathToFileURL } from 'node:url'
import { inRoot } from './programs.js'
import { fetchElectron, setUp } from './setup.js'

await setUp()
await fetchElectron()

// A folder or a command takes the demo's place. Options alone go with it.
const args = process.argv.slice(2)
const demo = (args[0] ?? '-').startsWith('-') && !args.includes('--demo') ? ['--demo'] : []

// npm has moved to the project's folder, but a relative path means what it did where it was typed.
process.chdir(process.env.INIT_CWD ?? '.')

// In this process, so that no parent stands between a signal and the code that makes the bench safe.
const program = inRoot('bin', 'benchgate.js')
process.argv = [process.execPath, program, ...demo, ...args]
await import(pathToFileURL(program).href)
