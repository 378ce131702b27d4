// npm runs this after it has installed the packages, and before it packs a checkout or a git URL.
import { existsSync } from 'node:fs'
import { inRoot, npm, run } from './programs.js'
import { isBuilt } from './setup.js'

// In a global install of a git URL, npm passes its --global on and so leaves the clone without its build tools.
const tools = [
  'ci',
  '--global=false',
  '--prefix',
  inRoot(),
  '--include=dev',
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
]
const ready = existsSync(inRoot('node_modules', 'electron-vite')) || (await run(npm(...tools)))
// npm runs this twice for a git URL.
const built = ready && (isBuilt() || (await run(npm('run', '--global=false', '--silent', 'build'))))
if (!built) process.exitCode = 1
