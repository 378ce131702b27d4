// Which columns are charted, and the channel that each of their cells belongs to.
import { BenchError } from '../../../shared/errors'
import { type Band, parseBand } from '../../../shared/limit'
import type { Channel } from '../../../shared/model/capture'
import { type LeftOut, MAX_TABLE_COLUMNS } from '../../../shared/model/table'
import { channelColumnOf } from './channel-column'
import { Extremes, type Marker } from './extremes'
import { COUNTER, LIMIT, MEASURED, NAME, SETTING, UNIT, VALUE } from './headings'
import { quote } from './notes'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'
import { holdsUnits, unitColumnsOf, varies } from './unit-columns'
import { meterUnit } from './units'
import { type Scale, scaleBetween, UNSCALED, Values } from './values'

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
  /** By channel. */
  private readonly extremes: Extremes[] = []

  constructor(
    private readonly sheet: Sheet,
    readonly values: Values,
    readonly labels: Labels,
    /** Its heading is only a word such as Value, which its channels' names leave out. */
    private readonly isMain: boolean,
  ) {
    this.isLabelled = Boolean(labels.name ?? labels.unit)
    if (!this.isLabelled) this.extremes.push(new Extremes(values.column.name, sheet, values.notes))
  }

  read(cells: string[], line: number): number {
    if (!this.isLabelled) return this.screened(cells, line, UNSCALED)
    const { name, unit, limit } = this.labels
    const cell = (column: Surveyed | undefined): string => (column && cells[column.index]) ?? ''
    const key = `${cell(name)}\0${cell(unit)}`
    const found = this.known.get(key) ?? this.place(key, tidyCell(cell(name)), tidyCell(cell(unit)))
    const limits = this.groups[found.channel]?.limits
    if (limit && limits && limits.size < 2) limits.add(tidyCell(cell(limit)))
    this.channel = found.channel
    return this.screened(cells, line, found.scale)
  }

  leftOut(channel: number): LeftOut | undefined {
    const leftOut = this.extremes[channel]?.leftOut
    return leftOut?.count ? leftOut : undefined
  }

  /** A serial number or a limit may well be 9999. */
  doubtedMarkers(): Marker[] {
    const { name } = this.values.column
    return COUNTER.test(name) || LIMIT.test(name) ? [] : this.extremes.flatMap((each) => each.doubted())
  }

  channels(): Channel[] {
    if (!this.isLabelled) return [{ name: this.values.column.name, unit: this.values.unit, limit: null }]
    return this.groups.map(({ name, unit, limits }) => ({ name, unit, limit: bandOf(limits, unit) }))
  }

  private screened(cells: string[], line: number, scale: Scale): number {
    const value = this.values.read(cells, line, scale)
    const extremes = this.extremes[this.channel] as Extremes
    if (value >= extremes.low && value <= extremes.high) return value
    return extremes.add(value, scale, cells[this.values.column.index] ?? '', line)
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
    this.extremes[channel] ??= new Extremes(name, this.sheet, this.values.notes)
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

/** Beside a value whose unit changes, a range of 600 and then 6 may be in that unit too, or always in volts. */
function unsureSettings(numeric: Surveyed[], units: Map<Surveyed, Surveyed>, channel?: Surveyed): Surveyed[] {
  if (![...units.values()].some(varies)) return []
  const isBare = (column: Surveyed): boolean => !column.unit && !column.units.size && !units.has(column)
  // In a log of several channels each has its own unit, which only a meter's change of range alters.
  return numeric.filter((column) => isBare(column) && (channel ? /^range$/i : SETTING).test(column.name))
}

export function sourcesOf(sheet: Sheet, survey: Survey, columns: Surveyed[]): Source[] {
  const source = (column: Surveyed, labels: Labels, isMain: boolean): Source =>
    new Source(sheet, new Values(sheet, survey, column, Boolean(labels.unit)), labels, isMain)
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
  const unsure = unsureSettings(numeric, units, channel)
  const sources = numeric
    .filter((column) => !unsure.includes(column))
    .map((column) =>
      source(column, { name: isOfChannel(column) ? channel : undefined, unit: units.get(column) }, column === main),
    )
  const pairs = [...units].map(([column, { name }]) => `${column.name}=${name}`)
  const changing = [...units.values()].find(varies)?.name
  for (const { name } of unsure)
    sources[0]?.values.notes.say(
      `${name} may change its unit from row to row. If it is in the units under ${quote(changing ?? '')}, chart it by giving the units as ${[...pairs, `${name}=${changing}`].join()}.`,
    )
  return sources
}
