// Histories are played from a bundle, since tsx names each closure as it is made, and that slows them.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { fork } from 'node:child_process'
import path from 'node:path'
import { build, normalizePath } from 'vite'
import { inRoot } from '../scripts/programs.js'
import type { Batch, Played } from './player'

/** With a young generation of this size, nearly all that a history makes is dead before it is collected. */
const V8_FLAGS = ['--min-semi-space-size=64', '--max-semi-space-size=64', '--single-threaded-gc']
const BATCH = 5000
/** A batch takes seconds. This only ends a hang. */
const BATCH_DEADLINE_MS = 600_000

export type Edit = [file: string, from: string, to: string]

/** Runs a job with the path of a bundled player. `edits` are made to the bundle's copy of src/main. */
export async function withBundle<T>(edits: Edit[], job: (script: string) => Promise<T>): Promise<T> {
  // Inside the project, so that the bundle finds its libraries.
  mkdirSync(inRoot('.cache'), { recursive: true })
  const outDir = mkdtempSync(inRoot('.cache', 'soak-'))
  const transform = (source: string, id: string): string =>
    edits
      .filter(([file]) => id === normalizePath(inRoot('src', 'main', file)))
      .reduce((text, [, from, to]) => text.replace(from, () => to), source)
  try {
    await build({
      configFile: false,
      logLevel: 'error',
      root: inRoot(),
      plugins: [{ name: 'faults', enforce: 'pre', transform }],
      build: { ssr: inRoot('soak', 'player.ts'), outDir, rollupOptions: { output: { entryFileNames: 'player.mjs' } } },
    })
    return await job(path.join(outDir, 'player.mjs'))
  } finally {
    rmSync(outDir, { recursive: true })
  }
}

/** Plays batches in one process, which grows faster as it goes. Throws if that process dies or hangs. */
export async function* playBatches(script: string, batches: Iterator<Batch>): AsyncGenerator<Played> {
  const child = fork(script, { execArgv: V8_FLAGS })
  try {
    for (let next = batches.next(); !next.done; next = batches.next()) {
      const batch = next.value
      const overdue = setTimeout(() => child.kill(), BATCH_DEADLINE_MS)
      yield await new Promise<Played>((resolve, reject) => {
        child.removeAllListeners('exit').once('exit', () => {
          reject(new Error(`The player hung or died. Try --histories ${batch.count} --seed ${batch.seed}.`))
        })
        child.once('message', resolve).send(batch)
      }).finally(() => clearTimeout(overdue))
    }
  } finally {
    child.kill()
  }
}

/** Each batch has the next seed. */
export function* batchesOf(total: number, firstSeed: number): Generator<Batch> {
  for (let made = 0, seed = firstSeed; made < total; made += BATCH, seed++)
    yield { count: Math.min(BATCH, total - made), seed }
}

export const describeBreach = ({ address: { kind, seed, index }, message }: Played['breaches'][number]): string =>
  `${message} [--replay ${kind}:${seed}:${index}]`
