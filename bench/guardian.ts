// From a SIGKILL of the owner to the first safe byte, by the guardian and by a `benchgate stop` started at that instant.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { inRoot } from '../scripts/programs.js'
import { approve, SAFE_LIST, setStage } from '../soak/stage'
import { interleaved, show } from './support/figures'

const ROUNDS = 9
/** By then the guardian has loaded all that it needs. */
const SETTLED_MS = 3000
const DEADLINE_MS = 30_000

const parent = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-')))
const guarded: number[] = []

async function timeToSafe(guardian: boolean, armedMs: number): Promise<number> {
  const stage = setStage(parent, { steps: [['{ set: psu.output, to: on }', '{ wait: 10 min }']] }, guardian)
  const start = (command: string) =>
    spawn(process.execPath, [inRoot('bin', 'benchgate.js'), command], {
      cwd: stage.root,
      env: stage.env,
      stdio: 'ignore',
    })
  const received = (line: string): Promise<void> =>
    new Promise((resolve, reject) => {
      stage.bench.sign = (text) => void (text === `got ${line}` && resolve())
      setTimeout(reject, DEADLINE_MS, new Error(`${line} never came.`)).unref()
    })
  await stage.attached('brief', approve)
  const owner = start('run')
  await received('OUTP ON')
  await delay(armedMs)
  const killedMs = performance.now()
  owner.kill('SIGKILL')
  const stopped = guardian ? null : once(start('stop'), 'exit')
  await received(SAFE_LIST[0])
  const tookMs = performance.now() - killedMs
  await (stopped ?? stage.attached('read', async () => {}))
  stage.close()
  if (guardian) guarded.push(tookMs)
  return tookMs
}

const { stop, settled, starting } = await interleaved(ROUNDS, {
  stop: () => timeToSafe(false, 0),
  settled: () => timeToSafe(true, SETTLED_MS),
  starting: () => timeToSafe(true, 0),
})
show('benchgate stop, started at the kill', stop, 'ms')
show('the guardian', settled, 'ms', { atMost: 2000 })
show('ratio', settled / stop)
show('the guardian, if the kill comes at the first write', starting, 'ms', { atMost: 2000 })
show('ratio', starting / stop)
show('the slowest of either', Math.max(...guarded), 'ms', { atMost: 2000 })
rmSync(parent, { recursive: true, force: true, maxRetries: 5 })
