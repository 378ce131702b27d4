// A table's samples in the form of captures, one for each channel, so that any span of it is charted at once.
import type { SeriesInfo, SeriesView, Trace } from '../../../shared/model/capture'
import type { TableOptions } from '../../../shared/model/table'
import type { Frames } from '../../instruments/frames'
import { Scratch } from '../scratch'
import type { Series } from '../series'
import { MemoryShelf } from '../shelf'
import { CaptureWriter } from '../writer'
import type { Bytes } from './bytes'
import { type Outcome, readSamples } from './read'
import { Sorter } from './sorter'
import type { Placed } from './tally'

class Table implements Series {
  constructor(
    private readonly about: SeriesInfo,
    private readonly channels: Series[],
  ) {}

  info(): SeriesInfo {
    return this.about
  }

  async view(from: number, to: number, columns: number): Promise<SeriesView> {
    const traces: Trace[] = []
    for (const channel of this.channels) traces.push(...(await channel.view(from, to, columns)).traces)
    return { info: this.about, traces }
  }
}

function framesOf({ column, key }: Placed, { count, time, columns }: Frames): Frames {
  const values = columns[column] as Float64Array
  if (!key) return { count, time, columns: [values] }
  const keys = columns[key.column] as Float64Array
  const isOwn = (_: number, row: number): boolean => row < count && keys[row] === key.value
  const own = time.filter(isOwn)
  return { count: own.length, time: own, columns: [values.filter(isOwn)] }
}

async function store(
  { reading, channels: placed, axis, rejected, place, isLog }: Outcome,
  sorter: Sorter,
): Promise<Table> {
  const channels = placed.map(({ name, unit, limit }) => ({ name, unit, limit }))
  const writers: CaptureWriter[] = []
  let [gapS, gaps, last] = [Number.MAX_VALUE, 0, NaN]
  try {
    for await (const frames of sorter.merge()) {
      if (isLog) gapS = sorter.gapS
      for (let row = 0; row < frames.count; row++) {
        const at = place(frames.time[row] as number)
        if (at - last > gapS) gaps++
        last = frames.time[row] = at
      }
      for (const [index, channel] of placed.entries()) {
        const writer = (writers[index] ??= CaptureWriter.onShelf(
          { startedAt: null, gapS, channels: channels.slice(index, index + 1) },
          sorter.isLong ? await Scratch.open() : new MemoryShelf(Infinity),
        ))
        writer.append(framesOf(channel, frames))
      }
      await Promise.all(writers.map((writer) => writer.drained()))
    }
  } finally {
    await Promise.all(writers.map((writer) => writer.close()))
  }
  for (const { failure } of writers) if (failure) throw failure
  const { format, startedAt, rows: frames, x } = reading
  const notes = format ? [`Format: ${format}.`, ...reading.notes] : reading.notes
  const info = {
    channels,
    startedAt,
    ...(axis && { axis }),
    from: x.from,
    to: x.to,
    frames,
    rejected,
    gaps,
    gapS,
    notes,
  }
  return new Table(info, writers)
}

/** Reads a table to chart it. A long one is kept in temporary files, and only its summaries in memory. */
export async function openTable(name: string, bytes: Bytes, options: TableOptions = {}): Promise<Series> {
  const sorters: Sorter[] = []
  const sink = (): Sorter => sorters[sorters.push(new Sorter()) - 1] as Sorter
  try {
    const outcome = await readSamples(name, bytes, options, { assumes: true, sink })
    return await store(outcome, sorters.at(-1) as Sorter)
  } finally {
    await Promise.all(sorters.map((sorter) => sorter.discard()))
  }
}
