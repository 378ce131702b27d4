// Which columns are charted, and the channel that each of their cells belongs to.
import { BenchError } from '../../../shared/errors'
import { type Band, parseBand } from '../../../shared/limit'
import type { Channel } from '../../../shared/model/capture'
import { MAX_TABLE_COLUMNS } from '../../../shared/model/table'
import { channelColumnOf } from './channel-column'
import { COUNTER, MEASURED, NAME, UNIT, VALUE } from './headings'
import { quote } from './notes'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'
import { holdsUnits, unitColumnsOf, varies } from './unit-columns'
import { meterUnit } from './units'
import { type Scale, scaleBetween, Values } from './values'

/** The columns that say, row by row, what a value is of. */
interface Labels {
  name?: Surveyed
  unit?: Surveyed
  limit?: Surveyed
}

function bandOf(texts: Set<string>, unit: string): Band | null {
  const [text, other] = texts
  try {
    return text && other === undefined ? parseBand(text, unit) : null
  } catch {
    // A limit in words has no band to draw.
    return null
  }
}

/** A column of numbers. It is one channel, or with labels one for each name and kind of unit. */
export class Source {
  /** The channel of the value that was read last. */
  channel = 0
  readonly isLabelled: boolean
  private readonly groups: { name: string; unit: string; limits: Set<string> }[] = []
  private readonly known = new Map<string, { channel: number; scale: Scale }>()

  constructor(
    readonly values: Values,
    readonly labels: Labels,
    /** Its heading is only a word such as Value, which its channels' names leave out. */
    private readonly isMain: boolean,
  ) {
    this.isLabelled = Boolean(labels.name ?? labels.unit)
  }

  read(cells: string[], line: number): number {
    if (!this.isLabelled) return this.values.read(cells, line)
    const { name, unit, limit } = this.labels
    const cell = (column: Surveyed | undefined): string => (column && cells[column.index]) ?? ''
    const key = `${cell(name)}\0${cell(unit)}`
    const found = this.known.get(key) ?? this.place(key, tidyCell(cell(name)), tidyCell(cell(unit)))
    const limits = this.groups[found.channel]?.limits
    if (limit && limits && limits.size < 2) limits.add(tidyCell(cell(limit)))
    this.channel = found.channel
    return this.values.read(cells, line, found.scale)
  }

  channels(): Channel[] {
    if (!this.isLabelled) return [{ name: this.values.column.name, unit: this.values.unit, limit: null }]
    return this.groups.map(({ name, unit, limits }) => ({ name, unit, limit: bandOf(limits, unit) }))
  }

  private place(key: string, label: string, written: string): { channel: number; scale: Scale } {
    const { column, unit: own } = this.values
    const unlabelled = /^AC|AC$/.test(written) ? `${column.name} AC` : column.name
    const name = label ? (this.isMain ? label : `${label} ${column.name}`) : unlabelled
    const unit = meterUnit(written) || own
    const scaleTo = (target: string): Scale | null => (unit || !target ? scaleBetween(unit, target) : null)
    let channel = this.groups.findIndex((group) => group.name === name && scaleTo(group.unit))
    if (channel < 0 && this.groups.some((group) => group.name === name))
      this.values.notes.say(`${name} has values in ${quote(unit)}, which are charted apart from its others.`)
    if (channel < 0) channel = this.groups.push({ name, unit: own && scaleTo(own) ? own : unit, limits: new Set() }) - 1
    if (channel >= MAX_TABLE_COLUMNS)
      throw new BenchError('input', `It names over ${MAX_TABLE_COLUMNS} channels.`, 'Split it into smaller files.')
    const found = { channel, scale: scaleTo(this.groups[channel]?.unit ?? '') as Scale }
    this.known.set(key, found)
    return found
  }
}

/** An axis is read without a column of units, so one whose unit changes cannot be the axis. */
function checkAxis({ lessons, assumes }: Sheet, { index, name }: Surveyed, units: Surveyed): void {
  if (!varies(units)) return
  if (!lessons.unswept?.includes(index)) throw new ReadAgain({ unswept: [...(lessons.unswept ?? []), index] })
  if (assumes) return
  const problem = `Nothing can be charted against ${name}, because its unit changes under ${quote(units.name)}.`
  throw question(null, problem, 'x', { row: 'the order of the file' })
}

export function sourcesOf(sheet: Sheet, survey: Survey, columns: Surveyed[]): Source[] {
  const source = (column: Surveyed, labels: Labels, isMain: boolean): Source =>
    new Source(new Values(sheet, survey, column, Boolean(labels.unit)), labels, isMain)
  const find = (pattern: RegExp): Surveyed | undefined => columns.find(({ name }) => pattern.test(name))
  const [name, value] = [find(NAME), find(VALUE)]
  // One reading a row, as in a run's readings.csv.
  if (name?.kind === 'text' && value && value.kind !== 'time' && !sheet.head.known && !sheet.options.by)
    return [source(value, { name, unit: find(UNIT), limit: find(/^limit$/i) }, true)]

  const unitless = columns.filter((column, at) => !holdsUnits(column, columns[at - 1]))
  const channel = channelColumnOf(sheet, survey, unitless)
  const isNumeric = (column: Surveyed): boolean => column.kind === 'number' && column !== channel
  const units = unitColumnsOf(sheet, survey.columns, survey.columns.filter(isNumeric))
  for (const [column, own] of units) if (!columns.includes(column)) checkAxis(sheet, column, own)
  const numeric = columns.filter(isNumeric)
  const main = value ?? numeric.find((column) => MEASURED.test(column.name))
  const isOfChannel = (column: Surveyed): boolean =>
    sheet.head.known && !sheet.options.by ? column === value : !COUNTER.test(column.name) || numeric.length === 1
  return numeric.map((column) =>
    source(column, { name: isOfChannel(column) ? channel : undefined, unit: units.get(column) }, column === main),
  )
}
