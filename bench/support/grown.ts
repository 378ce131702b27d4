// A workspace in which many units have been tested. Two runs are real, and the rest are signed copies of them.
import { execFileSync } from 'node:child_process'
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { attach } from '../../src/main/hosts/attach'
import { seal, sealHead, unseal } from '../../src/main/ledger/chain'
import { toLines } from '../../src/main/ledger/entries'
import type { Entry, LedgerEvent } from '../../src/main/ledger/events'
import { ledgerFileOf, readLedgerFile } from '../../src/main/ledger/ledger'
import { headFileOf, mirrorPath } from '../../src/main/ledger/mirror'
import { Station } from '../../src/main/station/station'
import { sha256 } from '../../src/main/system/files'
import { idOf, partFile } from '../../src/main/workspace/editing/record'
import { FULL_BYTES } from '../../src/main/workspace/markdown/full-files'
import type { Bridge, Params } from '../../src/shared/api'
import { call } from '../../src/shared/call'
import type { Run } from '../../src/shared/model/run'
import { serveInstrument } from '../../test/support/instrument'

/** One unit in this many fails. */
const FAILING = 100
const LOT_UNITS = 1000
const RAILS = [1, 2, 3, 4]

const PROFILE = `version: 1
protocol: lines
timeout: 2 s
identity: { query: "*IDN?", expect: "ACME" }
operations:
  output: { class: actuate, send: "OUTP {value}", values: { on: "1", off: "0" } }
  state: { class: read, query: "OUTP?" }
  rail: { class: read, query: "VOLT?", unit: V }
  current: { class: read, query: "CURR?", unit: A }
safe: [{ set: output, to: off }, { measure: state, expect: 0 }]
`

const step = (rail: number): string => `${rail}. Check rail ${rail} (TEST-00${rail}).

   \`\`\`bench
${rail === 1 ? '   - { set: psu.output, to: on }\n' : ''}   - { measure: psu.rail, as: rail_${rail}, expect: 3.3 V ± 2 % }
   - { measure: psu.current, as: idle_${rail}, expect: at most 10 mA }
   \`\`\`
`

const STATE = `# State

## Status

AWAITING_HUMAN_REVIEW

## Loop continuity

- **In-flight action:** none.

## Requirements status

| ID | Criterion | Test | Status | Evidence |
| --- | --- | --- | --- | --- |
${RAILS.map((rail) => `| REQ-00${rail} | Rail ${rail} in band | TEST-00${rail} | UNTESTED | |\n`).join('')}`

export function serveBoard(): { path: string; volts: string; close(): unknown } {
  let on = '0'
  const instrument = serveInstrument((line) => {
    if (line.startsWith('OUTP ')) on = line.slice(5)
    return { '*IDN?': 'ACME,PS30,1,1', 'OUTP?': on, 'VOLT?': board.volts, 'CURR?': '0.00353' }[line]
  })
  const board = { path: instrument.path, volts: '3.301', close: () => instrument.close() }
  return board
}

/** Gives the run once it has ended, and how long it took to start. */
export async function runOn(
  bridge: Bridge,
  unit: Partial<Params<'run.start'>>,
): Promise<{ run: Run; startMs: number }> {
  const startedMs = performance.now()
  const { id } = await call(bridge, 'run.start', { procedure: 'validation', attended: false, ...unit })
  const startMs = performance.now() - startedMs
  return new Promise((resolve) => {
    const unsubscribe = bridge.subscribe(({ topic, value }) => {
      if (topic !== 'run' || value?.id !== id || value.status !== 'ended') return
      unsubscribe()
      resolve({ run: value, startMs })
    })
  })
}

async function begin(root: string, home: string, board: ReturnType<typeof serveBoard>): Promise<Run[]> {
  const files = {
    'STATE.md': STATE,
    'psu.yaml': PROFILE,
    'bench.yaml': `version: 1\ndevices:\n  psu: { profile: ./psu.yaml, serial: { path: ${board.path} } }\n`,
    'outputs/REPORT.md': `# Report\n\n## Validation\n\n${RAILS.map(step).join('\n')}`,
  }
  mkdirSync(path.join(root, 'outputs'), { recursive: true })
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(root, name), text)
  execFileSync('git', ['init', '--quiet', root])
  const owner = await attach(root, { resources: '', home, use: 'run' })
  const { candidate } = await call(owner, 'gate.review', {})
  await call(owner, 'gate.approve', { candidate, operator: 'Benchmark', classes: ['read', 'write', 'actuate'] })
  const runs: Run[] = []
  for (const volts of ['3.1', '3.301']) {
    board.volts = volts
    runs.push((await runOn(owner, { serial: `SN-${runs.length + 1}`, lot: 'LOT-1' })).run)
  }
  await owner.close('closed')
  return runs
}

/** Makes the workspace, approved and with so many runs, in lots of a thousand units. */
export async function grow(
  root: string,
  home: string,
  board: ReturnType<typeof serveBoard>,
  runs: number,
): Promise<void> {
  const real = await begin(root, home, board)
  const station = await Station.open(home)
  const ledger = ledgerFileOf(await station.site(root))
  const { entries } = await readLedgerFile(ledger, false)
  const starts = entries.flatMap(({ type }, at) => (type === 'run-start' ? at : []))
  const models = real.map((run, at) => ({
    run,
    events: entries.slice(starts[at], starts[at + 1]).map((entry) => JSON.stringify(unseal(entry))),
  }))
  let last = entries.at(-1) as Entry
  let part = 1
  for (let number = real.length + 1; number <= runs; number++) {
    const { run, events } = models[number % FAILING === FAILING / 2 ? 0 : 1] as (typeof models)[number]
    const id = `${run.id.slice(0, -4)}${number.toString(16).padStart(5, '0')}`
    const copy = (text: string): string =>
      text
        .replaceAll(run.id, id)
        .replaceAll(run.serial as string, `SN-${number}`)
        .replaceAll('LOT-1', `LOT-${Math.ceil(number / LOT_UNITS)}`)
        .replaceAll(run.evidence[0] as string, idOf('E', number))
        .replace(/(?<![:\d])3\.301\b/g, (3.3 + Math.sin(number) * Math.cos(number / 7) * 0.02).toFixed(4))
    mkdirSync(path.join(root, 'outputs/runs', id))
    const added = events.map((json) => {
      const event = JSON.parse(copy(json)) as LedgerEvent
      if (event.type === 'evidence') {
        for (const artifact of event.artifacts) {
          const text = copy(readFileSync(path.join(root, artifact.path.replace(id, run.id)), 'utf8'))
          writeFileSync(path.join(root, artifact.path), text)
          artifact.sha256 = sha256(text.replaceAll('\r\n', '\n'))
        }
        if (statSync(path.join(root, partFile('records/RECORDS', part))).size >= FULL_BYTES) part += 1
        Object.assign(event, { file: partFile('records/RECORDS', part), sha256: sha256(event.text as string) })
        appendFileSync(path.join(root, event.file), `\n${event.text}\n`)
      }
      return (last = seal(event, last, new Date(), station.key))
    })
    appendFileSync(ledger, toLines(added))
  }
  const mirror = path.join(root, mirrorPath(station.key.public.fingerprint))
  copyFileSync(ledger, mirror)
  for (const file of [ledger, mirror]) writeFileSync(headFileOf(file), sealHead(last, station.key))
  execFileSync('git', ['-C', root, 'add', '--all', '--', '.', ':(exclude)records/ledger'])
}
