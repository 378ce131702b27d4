import { parseBand } from '../../../shared/limit'
import { channelsOf, isRecording, type RecordedChannel } from '../../../shared/record-content'
import { EXPORT_COLUMNS, type Row, rowsOf, tableCsv } from '../csv'
import type { Dossier } from './dossier'
import type { OtherRecord } from './records'

/** As for a run's capture: the sample nearest to the limit, or furthest outside it, and the mean if there is none. */
function valueOf({ least, greatest, mean }: RecordedChannel, min: number | null, max: number | null): number | null {
  if (least === null || greatest === null || (min === null && max === null)) return mean
  return least - (min ?? -Infinity) < (max ?? Infinity) - greatest ? least : greatest
}

/** A row for each channel, and one for the verdict of the whole, which a trip can fail with no channel to blame. */
function recordingRows(record: OtherRecord): Row[] {
  const { id, fields, simulated, candidate } = record
  if (!isRecording(record)) return []
  const shared = { time: fields.Date, origin: 'recording', simulated: String(simulated), record: id, candidate }
  const judgement = (verdict: string | null): Row => ({
    verdict,
    marginal: 'false',
    judged: String(verdict !== 'recorded'),
  })
  const rows = channelsOf(record).map((channel) => {
    const { name, unit, limit, span, samples, least, greatest, mean, found } = channel
    const { min = null, max = null } = limit ? parseBand(limit, unit) : {}
    const point = span && `from=${span[0]} to=${span[1]}`
    const value = valueOf(channel, min, max)
    const figures = { samples, least, greatest, mean, found }
    return { ...shared, ...judgement(channel.verdict), ...figures, name, value, unit, min, max, limit, point }
  })
  return [...rows, { ...shared, ...judgement(record.verdict), name: 'recording', found: fields.Result }]
}

/** Each reading of the runs, oldest first, and then the recordings. */
export function exportedReadings({ runs, records }: Dossier): string {
  const rows = [...runs.toReversed().flatMap(rowsOf), ...records.toReversed().flatMap(recordingRows)]
  return tableCsv(EXPORT_COLUMNS, rows)
}
