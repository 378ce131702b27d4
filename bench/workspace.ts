// `benchgate status` as a whole command, on growing records and a growing ledger.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { Ledger } from '../src/main/ledger/ledger'
import { Station } from '../src/main/station/station'
import { writeRecords } from '../test/support/records'
import { interleaved, show } from './support/figures'

const ROUNDS = 7
const MB = 2 ** 20
const BIN = path.join(import.meta.dirname, '../bin/benchgate.js')

const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
const home = path.join(folder, 'station')

async function workspace(
  name: string,
  recordBytes: number,
  entries: number,
  reader: string = home,
): Promise<() => Promise<number>> {
  const root = path.join(folder, name)
  mkdirSync(root)
  const table = '| ID | Criterion | Status | Evidence |\n| --- | --- | --- | --- |\n| REQ-001 | Rail | PASS | E001 |'
  writeFileSync(path.join(root, 'STATE.md'), `## Status\n\nSOFTWARE_DEVELOPMENT\n\n## Requirements\n\n${table}\n`)
  const records = writeRecords(root, recordBytes)
  const station = await Station.open(home)
  const ledger = await Ledger.open(await station.site(root), station.key)
  const send = {
    type: 'send',
    grant: 'g-1',
    device: 'psu',
    operation: 'voltage',
    class: 'write',
    purpose: 'work',
  } as const
  await Promise.all(Array.from({ length: entries }, (_, at) => ledger.note({ ...send, wire: [`VOLT ${at}`] })))
  await ledger.close()

  return async () => {
    const startedMs = performance.now()
    const options = {
      env: { PATH: process.env.PATH, BENCHGATE_HOME: reader },
      maxBuffer: 256 * MB,
      encoding: 'utf8',
    } as const
    const printed = execFileSync(process.execPath, [BIN, 'status', root, '--json'], options)
    const tookMs = performance.now() - startedMs
    if (JSON.parse(printed).evidence.length !== records) throw new Error('A record was not read.')
    return tookMs
  }
}

const took = await interleaved(ROUNDS, {
  empty: await workspace('empty', 1, 0),
  records: await workspace('records', MB, 0),
  moreRecords: await workspace('more-records', 10 * MB, 0),
  entries: await workspace('entries', 1, 10_000),
  moreEntries: await workspace('more-entries', 1, 100_000),
  mirrored: await workspace('mirrored', 1, 100_000, path.join(folder, 'other-station')),
})
show('status, with one record', took.empty, 'ms')
show('With 1 MB of records', took.records, 'ms', { atMost: 1000 })
show('10 MB against 1 MB', took.moreRecords / took.records, '×', { atMost: 12 })
show('With 10,000 ledger entries', took.entries, 'ms')
show('100,000 against 10,000', took.moreEntries / took.entries, '×', { atMost: 12 })
show("100,000 in another station's mirror against its own", took.mirrored / took.moreEntries, '×', { atMost: 1.5 })
rmSync(folder, { recursive: true })
