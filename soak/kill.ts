// Runs the built command on a terminal, and kills it at a chosen sign of its work.
import { existsSync, mkdirSync, watch } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import * as pty from '@lydell/node-pty'
import { inRoot } from '../scripts/programs.js'
import { Station } from '../src/main/station/station'
import type { Scenario } from './scenarios'
import type { Stage } from './stage'

const DEADLINE_MS = 120_000
/** Time for the last bytes that it wrote to come out of the ptys. */
const DRAIN_MS = 50

/** The kill comes `afterMs` after the sign with this number, counted from the one that begins the work. */
export interface Moment {
  sign: number | RegExp
  afterMs: number
}

export interface Killed {
  killed: boolean
  /** Whether it had yet to give its result. */
  inside: boolean
  /** How many signs there were before its result, and the last of them. */
  signs: number
  lastSign: string
  screen: string
  /** Its folder in the station. */
  store: string
}

export async function killAt(stage: Stage, scenario: Scenario, moment: Moment | null): Promise<Killed> {
  const { root, home, env, bench } = stage
  const { store } = await (await Station.open(home)).site(root)
  mkdirSync(path.join(store, 'loop', 'guards'), { recursive: true })
  const child = pty.spawn(process.execPath, [inRoot('bin', 'benchgate.js'), ...scenario.args], {
    cwd: root,
    env,
    cols: 200,
  })
  let [screen, signs, lastSign, over] = ['', 0, '', false]

  const sign = (text: string): void => {
    if (over || scenario.ends.test(screen) || (signs === 0 && !scenario.begins.test(text))) return
    signs += 1
    lastSign = text
    if (!moment || !(moment.sign instanceof RegExp ? moment.sign.test(text) : moment.sign === signs)) return
    over = true
    // A timer cannot wait for less than a millisecond.
    setImmediate(() => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, moment.afterMs)
      child.kill('SIGKILL')
    })
  }
  bench.sign = sign
  const folders = [
    ...['.', 'loop', 'loop/guards'].map((name) => path.join(store, name)),
    ...['.', 'records', 'records/ledger', 'outputs', '.git'].map((name) => path.join(root, name)),
  ]
  const watchers = folders.filter(existsSync).map((folder) => watch(folder, (_, name) => sign(`file ${name}`)))
  child.onData((text) => {
    screen += text
    if (text.includes('[y/N]')) child.write('y\r')
    sign('output')
  })
  const overdue = setTimeout(() => child.kill('SIGKILL'), DEADLINE_MS)
  const signal = await new Promise((resolve) => child.onExit(({ signal }) => resolve(signal)))
  clearTimeout(overdue)
  const killed = over && signal === 9
  over = true
  for (const watcher of watchers) watcher.close()
  await delay(DRAIN_MS)
  const inside = !scenario.ends.test(screen)
  if (!killed && inside) throw new Error(`It was not killed, and did not finish:\n${screen}`)
  return { killed, inside, signs, lastSign, screen, store }
}
