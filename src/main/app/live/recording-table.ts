// The table of a recording's record. `shared/record-content.ts` reads these words back.
import { within } from '../../../shared/limit'
import type { SeriesView, Statistics } from '../../../shared/model/capture'
import { formatQuantity } from '../../../shared/quantity'
import { FOUND, NO_LIMIT } from '../../../shared/record-content'
import { fromTheStart, type LimitSpan } from './recording-limits'

const HEAD = ['Channel', 'Unit', 'Samples', 'Least', 'Greatest', 'Mean', 'Limit', 'Found']
const SPAN_HEAD = ['From (s)', 'To (s)']
/** Less than the nanosecond that times are rounded to. */
const JUST_AFTER_S = 5e-10

export const headFor = (rows: string[][]): string[] =>
  rows.some((row) => row.length > HEAD.length) ? [...HEAD, ...SPAN_HEAD] : HEAD

function findingOf({ limit, breach }: LimitSpan, statistics: Statistics | null, frames: number): string {
  const unusable = frames - (statistics?.count ?? 0)
  const lacking = unusable > 0 ? `; ${unusable} missing or overloaded` : ''
  const isOutside = limit && statistics && !(within(limit, statistics.min) && within(limit, statistics.max))
  if (breach || isOutside) return FOUND.outside + lacking
  if (!statistics) return 'no usable sample'
  return (!limit ? 'not judged' : lacking ? 'each usable sample inside' : FOUND.inside) + lacking
}

function rowOf(name: string, unit: string, span: LimitSpan, statistics: Statistics | null, found: string): string[] {
  const { count = 0, min = '', max = '', mean } = statistics ?? {}
  const figures = [count, min, max, mean === undefined ? '' : Number(mean.toPrecision(7))].map(String)
  return [name, unit, ...figures, span.limit?.text ?? NO_LIMIT, found]
}

const secondsOf = (time: number): string => (Math.ceil(time * 1000) / 1000).toFixed(3)

/** A row for each channel, or for each of its limits in turn. `view` reads a part of the device's file. */
export async function rowsOf(
  device: string,
  { info, traces }: SeriesView,
  limits: { spans: LimitSpan[] }[] | undefined,
  view: (from: number, to: number) => Promise<SeriesView>,
): Promise<string[][]> {
  const rows: string[][] = []
  for (const [index, { name, unit, limit }] of info.channels.entries()) {
    const spans = limits?.[index]?.spans ?? [fromTheStart(limit)]
    for (const [at, span] of spans.entries()) {
      const end = spans[at + 1]?.before ?? { frames: info.frames, lastS: Math.max(info.to, span.before.lastS) }
      // After a kill the file may end before the span does.
      const frames = Math.max(0, Math.min(end.frames, info.frames) - span.before.frames)
      const from = span.before.frames ? span.before.lastS + JUST_AFTER_S : 0
      const seen = spans.length === 1 ? traces : frames ? (await view(from, end.lastS)).traces : []
      const statistics = seen[index]?.statistics ?? null
      const isBrief = frames === 0 && spans[at + 1]?.before.frames === span.before.frames && info.frames > 0
      const found = isBrief ? FOUND.brief : findingOf(span, statistics, frames)
      const times = spans.length === 1 ? [] : [span.before.lastS, end.lastS].map(secondsOf)
      rows.push([...rowOf(`${device}.${name}`, unit, span, statistics, found), ...times])
    }
  }
  return rows
}

/** Each change of a channel's limit, and the first breach of each, a sentence each. */
export function eventsOf(name: string, spans: LimitSpan[]): string[] {
  return spans.flatMap(({ limit, atS, breach }, at) => {
    const [was, now] = [spans[at - 1]?.limit?.text ?? NO_LIMIT, limit?.text ?? NO_LIMIT]
    const changed = at > 0 ? [`At ${atS.toFixed(1)} s the limit of ${name} was changed from "${was}" to "${now}".`] : []
    if (!breach || !limit) return changed
    const read = breach.value === null ? 'an overload' : formatQuantity({ value: breach.value, unit: limit.unit })
    return [...changed, `At ${breach.atS.toFixed(1)} s ${name} read ${read}, outside its limit of ${now}.`]
  })
}
