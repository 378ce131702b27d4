// The report's part for the records that belong to no run.
import { parseBand } from '../../../shared/limit'
import { isTable } from '../../../shared/model/table'
import { channelsOf, FOUND, isRecording } from '../../../shared/record-content'
import type { Dossier } from './dossier'
import { type Content, facts, markup, status, table } from './html'
import { captureCharts, type Span } from './performed'
import { type OtherRecord, titleOf } from './records'

/** A capture's file has the limits of its start, so a channel whose limit was changed is charted span by span. */
function spansIn(record: OtherRecord, file: string): Span[] {
  const stem = /([^/]+?)_?\.arrows$/.exec(file)?.[1]
  return channelsOf(record).flatMap(({ name, unit, limit, span }) => {
    const [, device, channel = ''] = /^(.*?)_?\.(.*)$/.exec(name) ?? []
    return span && device === stem ? { channel, span, limit: limit ? parseBand(limit, unit) : null } : []
  })
}

function cellOf(text: string): Content {
  if (text.startsWith(FOUND.outside)) return markup`<strong class="bad">${text}</strong>`
  return /^(FAIL|INCONCLUSIVE)$/.test(text) ? status(text) : text
}

export async function otherEvidence(dossier: Dossier, record: OtherRecord): Promise<Content> {
  const { id, fields, head, rows, verdict, simulated, files } = record
  const charts: Content[] = []
  for (const file of files) {
    const isCharted = file.endsWith('.arrows') || (file.includes('-import/') && isTable(file))
    if (isCharted) charts.push(await captureCharts(dossier, file, { spans: spansIn(record, file) }))
  }
  const title = titleOf(record)
  const told = Object.entries(fields).filter(([name, value]) => !name.startsWith('Artifacts') && value !== title)
  const judged = verdict && markup`, ${status(verdict, simulated ? 'in simulation' : '')}`
  const cells = rows.map((row) => row.map(cellOf))
  return markup`<h3>${id}: ${title}${judged}</h3>${facts(told)}
${rows.length > 0 && table(head, cells, isRecording(record) ? 'figures' : '')}${charts}`
}
