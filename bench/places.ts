// One validation on 1, 4 and 16 places at once, in a `benchgate serve`, on the real labgrid. Other counts can be given.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { inRoot } from '../scripts/programs.js'
import type { Bridge } from '../src/shared/api'
import { call } from '../src/shared/call'
import type { PlaceRuns } from '../src/shared/model/places'
import { withConsole } from './support/console'
import { median, show } from './support/figures'
import { PROFILE, type SimulatedLab, withLab } from './support/lab'
import { folder } from './support/stream'

const ROUNDS = 3
const COUNTS = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1, 4, 16]
const STATE = '## Requirements\n\n| ID | Criterion | Status |\n| --- | --- | --- |\n| REQ-001 | Rail | UNTESTED |\n'
/** Linux counts a process's time in hundredths of a second. */
const TICK_MS = 10
/** scripts/labgrid.js ends with this where labgrid cannot be run. */
const UNAVAILABLE = 2

const FIGURES = {
  runningMs: ['Until the last has begun', 'ms'],
  wholeMs: ['The whole validation', 'ms'],
  recordsMs: ['From the last safe list to the last record', 'ms'],
  cpuMs: ["The owner's CPU", 'ms'],
  peakMb: ["The owner's peak memory", 'MB'],
  stopMs: ["Stop to the last place's first safe byte", 'ms'],
} as const
type Figures = Record<keyof typeof FIGURES, number>

function reportOf(wait: string): string {
  const each = (action: string): string[] => ['psu', 'aux'].map((name) => `- { ${action.replace('#', name)} }\n`)
  const actions = [
    ...each('set: #.voltage, to: 5 V'),
    ...each('set: #.output, to: on'),
    `- { wait: ${wait} }\n`,
    ...each('measure: #.rail, expect: 5 V ± 2 %'),
  ]
  return `## Validation\n\nCheck both rails (REQ-001).\n\n\`\`\`bench\n${actions.join('')}\`\`\`\n`
}

function layOut(address: string): string {
  const root = mkdtempSync(path.join(folder, 'workspace-'))
  const devices = ['psu', 'aux'].map((name) => `  ${name}: { profile: ./supply.yaml, labgrid: ${name} }\n`).join('')
  const bench = `version: 1\nlabgrid: { coordinator: "${address}", tags: { board: dcdc } }\ndevices:\n${devices}`
  for (const [name, text] of Object.entries({ 'bench.yaml': bench, 'supply.yaml': PROFILE, 'STATE.md': STATE }))
    writeFileSync(path.join(root, name), text)
  return root
}

async function approve(page: Bridge, root: string, wait: string): Promise<void> {
  writeFileSync(path.join(root, 'REPORT.md'), reportOf(wait))
  const { candidate } = await call(page, 'gate.review', {})
  await call(page, 'gate.approve', { candidate, operator: 'Benchmark', classes: ['read', 'write', 'actuate'] })
}

/** Settles when the page is told of runs of that lot which fit. */
function told(page: Bridge, lot: string, fits: (runs: PlaceRuns) => boolean): Promise<PlaceRuns & { atMs: number }> {
  return new Promise((resolve) => {
    const stop = page.subscribe(({ topic, value }) => {
      if (topic !== 'places' || value?.lot !== lot || !fits(value)) return
      stop()
      resolve({ ...value, atMs: performance.now() })
    })
  })
}

function usage(pid: number): Pick<Figures, 'cpuMs' | 'peakMb'> {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 13)
  const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]
  return { cpuMs: (Number(user) + Number(system)) * TICK_MS, peakMb: Number(peakKb) / 1024 }
}

function measure(lab: SimulatedLab, count: number): Promise<Figures> {
  const root = layOut(lab.address)
  const benches = lab.benches.slice(0, count)
  const places = benches.map(({ name }) => ({ name }))
  return withConsole(root, async (page, pid) => {
    await approve(page, root, '1 s')
    // gRPC is loaded at its first use.
    await call(page, 'places.list', {})
    const [before, startedMs] = [usage(pid), performance.now()]
    const [running, ended] = await Promise.all([
      told(page, 'whole', ({ runs }) => runs.every(({ status }) => status !== 'waiting')),
      told(page, 'whole', ({ ended }) => ended),
      call(page, 'places.run', { places, lot: 'whole' }),
    ])
    const { cpuMs, peakMb } = usage(pid)
    const failed = ended.runs.find(({ verdict }) => verdict !== 'PASS')
    if (failed) throw new Error(`${failed.place} did not pass: ${failed.detail}`)
    const recordsMs = ended.atMs - Math.max(...benches.map(({ aux }) => aux.offAtMs))

    await approve(page, root, '10 min')
    let isOver = false
    const stopped = told(page, 'stopped', ({ ended }) => ended).then(() => (isOver = true))
    await call(page, 'places.run', { places, lot: 'stopped' })
    while (!benches.every(({ aux }) => aux.on)) {
      if (isOver) throw new Error('The places ended before Stop.')
      await delay(50)
    }
    await delay(300)
    const pressedMs = performance.now()
    await Promise.all([call(page, 'bench.stop', {}), stopped])
    if (benches.some(({ psu, aux }) => psu.on || aux.on)) throw new Error('Stop left a supply on.')
    const stopMs = Math.max(...benches.map(({ psu, aux }) => Math.min(psu.offAtMs, aux.offAtMs))) - pressedMs
    const [runningMs, wholeMs] = [running.atMs - startedMs, ended.atMs - startedMs]
    return { runningMs, wholeMs, recordsMs, cpuMs: cpuMs - before.cpuMs, peakMb, stopMs }
  })
}

async function compare(lab: SimulatedLab): Promise<void> {
  const found = COUNTS.map((): Figures[] => [])
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, count] of COUNTS.entries()) found[at].push(await measure(lab, count))
  }
  for (const [key, [name, unit]] of Object.entries(FIGURES)) {
    const medians = found.map((rounds) => median(rounds.map((figures) => figures[key])))
    for (const [at, value] of medians.entries()) {
      show(at ? `  at ${COUNTS[at]}` : `${name}, at ${COUNTS[0]}`, value, unit)
      if (at) show(`    against ${COUNTS[0]}`, value / medians[0], '×')
    }
  }
}

if (process.env.BENCHGATE_LABGRID) await withLab(Math.max(...COUNTS), compare)
else {
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
  const { status } = spawnSync(process.execPath, [inRoot('scripts', 'labgrid.js'), '--exec', ...again], {
    stdio: 'inherit',
  })
  if (status === UNAVAILABLE) console.log('  Skipped: labgrid cannot be run here.')
  else process.exitCode = status ?? 1
}
