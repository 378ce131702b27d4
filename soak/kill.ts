// Runs the built command on a terminal, and kills it at a chosen sign of its work.
import { existsSync, mkdirSync, watch } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import * as pty from '@lydell/node-pty'
import { inRoot } from '../scripts/programs.js'
import { Station } from '../src/main/station/station'
import type { Stage } from './stage'

const DEADLINE_MS = 120_000
/** Time for the last bytes that it wrote to come out of the ptys. */
const DRAIN_MS = 50

export async function until<T>(
  look: () => Promise<T | null | undefined | false> | T | null | undefined | false,
): Promise<T> {
  for (const deadline = performance.now() + DEADLINE_MS; performance.now() < deadline; await delay(25)) {
    const found = await look()
    if (found) return found
  }
  throw new Error(`This never came about: ${look}`)
}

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

export interface Command {
  args: string[]
  /** The sign that the work has begun, and the output that says it is over. */
  begins: RegExp
  ends: RegExp
  /** What is done while it runs. */
  direct?(act: Act): Promise<void>
}

/** What a scenario can do while its command runs. */
export interface Act {
  stage: Stage
  screen(): string
  /** Adds to the screen, which is a sign. */
  show(text: string): void
  /** Sends the command a signal, unless it has ended. */
  signal(name: NodeJS.Signals): void
  /** Whether the command has given its result, or has ended. */
  isOver(): boolean
  /** Has the kill strike something other than the command. `strike` says whether that was still there. */
  aim(strike: () => boolean): void
}

export async function killAt(stage: Stage, command: Command, moment: Moment | null): Promise<Killed> {
  const { root, home, env, bench } = stage
  const { store } = await (await Station.open(home)).site(root)
  for (const folder of [path.join(store, 'loop', 'guards'), path.join(home, 'outputs')])
    mkdirSync(folder, { recursive: true })
  const child = pty.spawn(process.execPath, [inRoot('bin', 'benchgate.js'), ...command.args], {
    cwd: root,
    env,
    cols: 200,
  })
  let [screen, signs, lastSign, over, ended, struck] = ['', 0, '', false, false, false]
  let strike: (() => boolean) | undefined
  const exited = new Promise((resolve) => child.onExit(({ signal }) => resolve(signal))).finally(() => (ended = true))
  const signal = (name: NodeJS.Signals): void => (ended ? undefined : child.kill(name))

  const sign = (text: string): void => {
    if (over || command.ends.test(screen) || (signs === 0 && !command.begins.test(text))) return
    signs += 1
    lastSign = stripVTControlCharacters(text).replace(/\s+/g, ' ').trim().slice(0, 60)
    if (!moment || !(moment.sign instanceof RegExp ? moment.sign.test(text) : moment.sign === signs)) return
    over = true
    // A timer cannot wait for less than a millisecond.
    setImmediate(() => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, moment.afterMs)
      if (strike) struck = strike()
      else signal('SIGKILL')
    })
  }
  const show = (text: string): void => {
    screen += text
    sign(`output ${text}`)
  }
  bench.sign = sign
  const folders = [
    ...['.', 'loop', 'loop/guards'].map((name) => path.join(store, name)),
    ...['.', 'records', 'records/ledger', 'outputs', '.git'].map((name) => path.join(root, name)),
    path.join(home, 'outputs'),
  ]
  const watchers = folders.filter(existsSync).map((folder) => watch(folder, (_, name) => sign(`file ${name}`)))
  child.onData((text) => {
    if (text.includes('[y/N]')) child.write('y\r')
    show(text)
  })
  const overdue = setTimeout(() => signal('SIGKILL'), DEADLINE_MS)
  const act: Act = {
    stage,
    show,
    signal,
    screen: () => screen,
    isOver: () => ended || command.ends.test(screen),
    aim: (given) => (strike = given),
  }
  try {
    await Promise.all([exited, command.direct?.(act)])
  } catch (error) {
    throw new Error(`${(error as Error).message}\n${screen}`, { cause: error })
  } finally {
    clearTimeout(overdue)
    signal('SIGKILL')
    for (const watcher of watchers) watcher.close()
  }
  const killed = strike ? struck : over && (await exited) === 9
  over = true
  await delay(DRAIN_MS)
  const inside = struck || !command.ends.test(screen)
  if (!killed && inside) throw new Error(`It was not killed, and did not finish:\n${screen}`)
  if (signs === 0) throw new Error(`Its work never began:\n${screen}`)
  return { killed, inside, signs, lastSign, screen, store }
}
