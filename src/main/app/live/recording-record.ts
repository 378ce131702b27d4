import { readdir, readFile, rm } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { toFailure } from '../../../shared/errors'
import { within } from '../../../shared/limit'
import type { Channel, SeriesView, Statistics } from '../../../shared/model/capture'
import { gatherCapture } from '../../evidence/artifacts'
import { type Fields, fileLinks } from '../../evidence/run-record'
import { recordEvidence } from '../../evidence/record-evidence'
import type { Site } from '../../station/station'
import { ifPresent, writeAtomic } from '../../system/files'
import type { Core } from '../core/core'

const HEAD = ['Channel', 'Unit', 'Samples', 'Least', 'Greatest', 'Mean', 'Limit', 'Found']
const CUT_SHORT = 'It was cut short, and this record was made later from what had reached the disk.'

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
    z.object({ device: z.string(), identity: z.string().nullable(), every: z.string().nullable(), file: z.string() }),
  ),
  ended: z.object({ at: z.string(), cause: z.string().nullable() }).nullable(),
})
export type Pending = z.infer<typeof pendingSchema>

const folderOf = (site: Site): string => path.join(site.store, 'recordings')
const noteOf = (site: Site, { id }: Pending): string => path.join(folderOf(site), `${id}.json`)

export function notePending(site: Site, pending: Pending): Promise<void> {
  return writeAtomic(noteOf(site, pending), JSON.stringify(pending))
}

function findingOf({ limit }: Channel, statistics: Statistics | null, frames: number): string {
  if (!statistics) return 'no usable sample'
  const unusable = frames - statistics.count
  const inside = limit && within(limit, statistics.min) && within(limit, statistics.max)
  const judged = !limit ? 'not judged' : inside ? `each ${unusable ? 'usable ' : ''}sample inside` : 'OUTSIDE the limit'
  return unusable ? `${judged}; ${unusable} missing or overloaded` : judged
}

function rowsOf(device: string, { info, traces }: SeriesView): string[][] {
  return info.channels.map((channel, index) => {
    const statistics = traces[index]?.statistics ?? null
    const { count = 0, min = '', max = '', mean } = statistics ?? {}
    const figures = [count, min, max, mean === undefined ? '' : Number(mean.toPrecision(7))].map(String)
    const found = findingOf(channel, statistics, info.frames)
    return [`${device}.${channel.name}`, channel.unit, ...figures, channel.limit?.text ?? 'none', found]
  })
}

function countsOf(device: string, { info }: SeriesView, { startedAt, ended }: Pending): string {
  const lengthS = ended ? (Date.parse(ended.at) - Date.parse(startedAt)) / 1000 : info.to
  const silence = (which: string, seconds: number): string =>
    seconds > info.gapS ? ` It was silent for the ${which} ${seconds.toFixed(1)} s.` : ''
  const counts = `frames ${info.frames}, rejected ${ended ? info.rejected : 'unknown'}, gaps ${info.gaps}`
  return `${device}, over ${lengthS.toFixed(1)} s: ${counts}.${silence('first', info.from)}${silence('last', lengthS - info.to)}`
}

/** Writes a recording's E record from its files, and forgets the note of it. */
export async function writeRecord({ site, ledger }: Core, pending: Pending): Promise<string> {
  const { sources, ended, operator } = pending
  const [rows, files, results]: [string[][], string[], string[]] = [[], [], []]
  for (const { device, file } of sources) {
    try {
      const { view, files: kept } = await gatherCapture(site.root, file)
      rows.push(...rowsOf(device, view))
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
  const fields: Fields = [
    ['Date', pending.startedAt],
    ['Kind / scope', pending.simulated ? 'simulation' : 'measurement'],
    ['Claim', `A recording of ${sources.map(({ device }) => device).join(', ')}`],
    ['Method', `A recording in the Live view${operator ? ` by ${operator}` : ''} of ${methods.join('; ')}`],
    ['Configuration', [`candidate ${pending.candidate}`, `grant ${pending.grant}`, ...identities].join('; ')],
    ['Result', [...results, ended ? (ended.cause ?? 'The operator ended it.') : CUT_SHORT].join(' ')],
    ['Artifacts / references', files.length ? fileLinks(files) : 'none'],
    ['Limitations', "It follows no procedure, and changes no requirement's status. Times are those of arrival."],
  ]
  const id = await recordEvidence(site.root, ledger, { fields, table: { head: HEAD, rows } }, files)
  await rm(noteOf(site, pending), { force: true })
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
