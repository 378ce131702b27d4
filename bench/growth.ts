// What runs, views and commands cost in a workspace of 10,000 runs, against one of 100.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import type { Bridge } from '../src/shared/api'
import { call } from '../src/shared/call'
import { cleanEnvironment } from '../test/hosts/process'
import { withConsole } from './support/console'
import { interleaved, show } from './support/figures'
import { grow, runOn, serveBoard } from './support/grown'
import { BENCHGATE, folder, home } from './support/stream'

const ROUNDS = 7
const TARGET = { atMost: 1.5 }

const board = serveBoard()
const [few, many] = [path.join(folder, 'few'), path.join(folder, 'many')]
await grow(few, home, board, 100)
await grow(many, home, board, 10_000)
let units = 0
const nextUnit = (): { serial: string; lot: string } => ({ serial: `NEW-${++units}`, lot: 'NEW' })

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now()
  await work()
  return performance.now() - startedMs
}

async function command(...args: string[]): Promise<void> {
  const child = spawn(process.execPath, [BENCHGATE, ...args], { env: cleanEnvironment(home), stdio: 'ignore' })
  const [code] = await once(child, 'exit')
  if (code !== 0) throw new Error(`benchgate ${args.join(' ')} ended with ${code}.`)
}

async function compare<T>(name: string, [a, b]: T[], measure: (of: T) => Promise<number>, unit = 'ms'): Promise<void> {
  const found = await interleaved(ROUNDS, { few: () => measure(a), many: () => measure(b) })
  show(`${name}, with 100 runs`, found.few, unit)
  show('  with 10,000', found.many / found.few, '×', TARGET)
}

show('The first status, which makes the caches', await timed(() => command('status', many)), 'ms')
await compare('status', [few, many], (root) => timed(() => command('status', root)))
await compare('status --json', [few, many], (root) => timed(() => command('status', root, '--json')))
await compare('run', [few, many], (root) => timed(() => command('run', root, '--serial', nextUnit().serial)))

async function inConsoles(pages: Bridge[]): Promise<void> {
  const large = pages[1]
  const views = {
    Evidence: (page) => call(page, 'evidence.page', { most: 50 }),
    Ledger: (page) => call(page, 'ledger.rows', { limit: 100 }),
    'Across runs': (page) => call(page, 'evidence.trends', { key: '' }),
  } satisfies Record<string, (page: Bridge) => Promise<unknown>>
  const lot = (): Promise<unknown> => call(large, 'lots.read', { lot: 'LOT-5' })
  show('A lot of 1,000 units, with no digest kept', await timed(lot), 'ms')
  show('The first Evidence, with no details kept', await timed(() => views.Evidence(large)), 'ms')
  show('The first Across runs, with few digests kept', await timed(() => views['Across runs'](large)), 'ms')

  await compare('Starting a run', pages, async (page) => (await runOn(page, nextUnit())).startMs)
  await compare('A whole run', pages, (page) => timed(() => runOn(page, nextUnit())))
  const state = (page: Bridge): Promise<unknown> => call(page, 'workspace.state', {})
  await compare('Fetching the snapshot', pages, (page) => timed(() => state(page)))
  await compare('Its size', pages, async (page) => JSON.stringify(await state(page)).length / 1000, 'kB')
  for (const [name, open] of Object.entries(views)) await compare(name, pages, (page) => timed(() => open(page)))
  await compare('Evidence after a run', pages, (page) =>
    runOn(page, nextUnit()).then(() => timed(() => views.Evidence(page))),
  )
  show('A lot of 1,000 units', (await interleaved(ROUNDS, { lot: () => timed(lot) })).lot, 'ms', { atMost: 1000 })
}

await withConsole(few, (small) => withConsole(many, (large) => inConsoles([small, large])))
const { lot } = await interleaved(ROUNDS, { lot: () => timed(() => command('lot', many, '--lot', 'LOT-5')) })
show('The same from `benchgate lot`', lot, 'ms')
board.close()
