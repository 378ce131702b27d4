import { readdir, readFile, rm } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { toFailure } from '../../../shared/errors'
import { calibrationFaults, describeInstrument, type InstrumentFacts } from '../../../shared/model/calibration'
import type { SeriesView } from '../../../shared/model/capture'
import { RECORDING_CLAIM, verdictOf } from '../../../shared/record-content'
import { gatherCapture } from '../../evidence/artifacts'
import { type Fields, fileLinks } from '../../evidence/run-record'
import { recordEvidence } from '../../evidence/record-evidence'
import type { Site } from '../../station/station'
import { ifPresent, remove, writeAtomic } from '../../system/files'
import type { Core } from '../core/core'
import { limitSpan } from './recording-limits'
import { eventsOf, headFor, rowsOf } from './recording-table'

const CUT_SHORT = 'It was cut short, and this record was made later from what had reached the disk.'
const LIMITS_CHANGED = 'Its files have each limit as it was at the start.'

/** What the station keeps of a recording until its record is written, so that a kill does not lose it. */
const pendingSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  startedAt: z.string(),
  operator: z.string().nullable(),
  grant: z.string(),
  candidate: z.string(),
  simulated: z.boolean(),
  sources: z.array(
    z.object({
      device: z.string(),
      identity: z.string().nullable(),
      instrument: z.custom<InstrumentFacts>().optional(),
      every: z.string().nullable(),
      file: z.string(),
      /** For each channel. Absent until a limit has been changed or broken, or the recording has ended. */
      limits: z.array(z.object({ name: z.string(), spans: z.array(limitSpan) })).optional(),
    }),
  ),
  ended: z.object({ at: z.string(), cause: z.string().nullable() }).nullable(),
})
export type Pending = z.infer<typeof pendingSchema>

const folderOf = (site: Site): string => path.join(site.store, 'recordings')
const noteOf = (site: Site, { id }: Pending): string => path.join(folderOf(site), `${id}.json`)

export function notePending(site: Site, pending: Pending): Promise<void> {
  return writeAtomic(noteOf(site, pending), JSON.stringify(pending))
}

function countsOf(device: string, { info }: SeriesView, { startedAt, ended }: Pending): string {
  const lengthS = ended ? (Date.parse(ended.at) - Date.parse(startedAt)) / 1000 : info.to
  const silence = (which: string, seconds: number): string =>
    seconds > info.gapS ? ` It was silent for the ${which} ${seconds.toFixed(1)} s.` : ''
  const counts = `frames ${info.frames}, rejected ${ended ? info.rejected : 'unknown'}, gaps ${info.gaps}`
  return `${device}, over ${lengthS.toFixed(1)} s: ${counts}.${silence('first', info.from)}${silence('last', lengthS - info.to)}`
}

/** Writes a recording's E record from its files, and forgets the note of it. */
export async function writeRecord({ site, ledger, series }: Core, pending: Pending): Promise<string> {
  const { sources, ended, operator } = pending
  const [rows, files, results]: [string[][], string[], string[]] = [[], [], []]
  for (const { device, file, limits } of sources) {
    try {
      const { view, files: kept } = await gatherCapture(site.root, file)
      const part = (from: number, to: number): Promise<SeriesView> =>
        series.view({ source: file, from, to, columns: 1 })
      rows.push(...(await rowsOf(device, view, limits, part)))
      files.push(...kept)
      results.push(countsOf(device, view, pending))
    } catch (error) {
      // A failure of the disk may pass, so the note is kept for another try.
      if (error instanceof Error && 'syscall' in error && !error.message.startsWith('ENOENT')) throw error
      results.push(`${device}: nothing could be read back. ${toFailure(error).message}`)
    }
  }
  const methods = sources.map(({ device, every }) => `${device}, ${every ? `polled every ${every}` : 'as it streamed'}`)
  const identities = sources.flatMap(({ device, identity }) => (identity ? [`${device}: ${identity}`] : []))
  const instruments = sources.flatMap(({ instrument }) => instrument ?? [])
  const stated = instruments.filter(({ calibration, uncertainties }) => calibration ?? uncertainties)
  const calibrations = stated.map((each) => `device ${describeInstrument({ ...each, identity: null })}`)
  const events = sources.flatMap(({ device, limits = [] }) =>
    limits.flatMap(({ name, spans }) => eventsOf(`${device}.${name}`, spans)),
  )
  const claim = `${RECORDING_CLAIM} ${sources.map(({ device }) => device).join(', ')}`
  const result = [...events, ...results, ended ? (ended.cause ?? 'The operator ended it.') : CUT_SHORT].join(' ')
  const table = { head: headFor(rows), rows }
  const verdict = verdictOf({ ...table, fields: { Claim: claim, Result: result } })
  const limitations = [
    ...calibrationFaults(instruments),
    "It follows no procedure, and changes no requirement's status. Times are those of arrival.",
    ...(sources.some(({ limits }) => limits?.some(({ spans }) => spans.length > 1)) ? [LIMITS_CHANGED] : []),
  ]
  const fields: Fields = [
    ['Date', pending.startedAt],
    ['Kind / scope', pending.simulated ? 'simulation' : 'measurement'],
    ['Claim', claim],
    ['Method', `A recording in the Live view${operator ? ` by ${operator}` : ''} of ${methods.join('; ')}`],
    [
      'Configuration',
      [`candidate ${pending.candidate}`, `grant ${pending.grant}`, ...identities, ...calibrations].join('; '),
    ],
    ['Result', verdict === 'FAIL' || verdict === 'INCONCLUSIVE' ? `${verdict}. ${result}` : result],
    ['Artifacts / references', files.length ? fileLinks(files) : 'none'],
    ['Limitations', limitations.join(' ')],
  ]
  const id = await recordEvidence(site.root, ledger, { fields, table }, files)
  await remove(noteOf(site, pending))
  await ledger.publish()
  return id
}

/** Writes the records of recordings that a kill or a full disk left without one. What fails waits for the next time. */
export async function recoverRecordings(core: Core): Promise<void> {
  const folder = folderOf(core.site)
  const recover = async (note: string): Promise<void> => {
    const pending = pendingSchema.parse(JSON.parse(await readFile(note, 'utf8')))
    const signed = core.ledger.state.signedFiles()
    if (pending.sources.some(({ file }) => signed.has(file))) return rm(note)
    await writeRecord(core, pending)
    await core.refresh()
  }
  for (const name of (await ifPresent(readdir(folder))) ?? []) {
    if (name.endsWith('.json')) await recover(path.join(folder, name)).catch(() => {})
  }
}
