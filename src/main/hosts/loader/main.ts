// Starts the program that scripts/pack.ts has built. This folder is built on its own, into out/main/loader.js.
import { statSync } from 'node:fs'
import path from 'node:path'
import { CodeCache } from './code-cache'
import { compile, type Exports, Modules } from './modules'

/** These need a small part of the code, and a cache of their own is quicker to load. */
const READING_COMMANDS = ['status', 'check', 'procedures', 'verify']
/** A worker thread is not told that the process exits. By this time it has done its first jobs. */
const WORKER_SAVE_MS = 400

/** Runs one of the build's entries, and gives its exports. `build` is the hash of the script. */
export function start(entry: string, folder: string, build: string): Exports {
  const file = path.join(folder, 'program.js')
  const use = entry === 'cli' && READING_COMMANDS.includes(process.argv[2] ?? '') ? 'reading' : entry
  const { size, mtimeMs } = statSync(file)
  // V8 reports no coverage for code from a cache.
  const cache = process.env.NODE_V8_COVERAGE ? null : new CodeCache(folder, use, `${build} ${size} ${mtimeMs}`)
  const compiled = cache?.read()
  const script = compile(file, compiled?.data)
  const modules = new Modules(file)
  const packed = modules.define(script)

  const save = (): void => {
    const known = new Set(script.cachedDataRejected ? [] : compiled?.modules)
    const added = packed.filter((name) => modules.loaded.has(name) && !known.has(name))
    if (added.length) cache?.write(() => ({ modules: [...known, ...added], data: script.createCachedData() }))
  }
  if (entry === 'worker') setTimeout(save, WORKER_SAVE_MS).unref()
  else process.once('exit', save)
  return modules.require(`./${entry}.js`)
}
