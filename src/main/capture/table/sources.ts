// Which columns are charted, and the channel that each of their cells belongs to.
import { BenchError } from '../../../shared/errors'
import { type Band, parseBand } from '../../../shared/limit'
import type { Channel } from '../../../shared/model/capture'
import { MAX_TABLE_COLUMNS } from '../../../shared/model/table'
import { quote } from './notes'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'
import { isUnit, meterUnit } from './units'
import { type Scale, scaleBetween, Values } from './values'

const NAME = /^(name|channel|sensor|signal|parameter|quantity|measurement)$/i
const VALUE = /^(value|reading|(mess)?wert|valeur|valor)$/i
const UNIT = /(^|[ _])(units?|uom|einheit|unité|unidad)( ?\d+)?$/i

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
    readonly labels: Labels = {},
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
    const name = label || (written.endsWith('AC') ? `${column.name} AC` : column.name)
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

/** "Unit" may also head the units under test, and a column of A and F may hold grades. */
function holdsUnits({ kind, name, words }: Surveyed, left: Surveyed | undefined): boolean {
  const units = [...words].map(meterUnit)
  if (kind !== 'text' || units.length === 0) return false
  if (UNIT.test(name) && VALUE.test(left?.name ?? '')) return true
  const known = units.filter(isUnit)
  if (UNIT.test(name) || /^column \d+$/.test(name)) return known.length > units.length * 0.7
  return new Set(known).size > 1 && units.every((unit) => scaleBetween(unit, known[0] ?? ''))
}

export function sourcesOf(sheet: Sheet, survey: Survey, columns: Surveyed[]): Source[] {
  const source = (column: Surveyed, labels?: Labels): Source =>
    new Source(new Values(sheet, survey, column, Boolean(labels?.unit)), labels)
  const find = (pattern: RegExp): Surveyed | undefined => columns.find(({ name }) => pattern.test(name))
  const [name, value] = [find(NAME), find(VALUE)]
  // One reading a row, as in a run's readings.csv.
  if (name?.kind === 'text' && value && value.kind !== 'time' && !sheet.head.known)
    return [source(value, { name, unit: find(UNIT), limit: find(/^limit$/i) })]
  const units = columns.filter((column, at) => holdsUnits(column, columns[at - 1]))
  const channel = columns.find(({ index, counts }) => index === sheet.layout.channel && counts.number + counts.text > 0)
  const numeric = columns.filter((column) => column.kind === 'number' && column !== channel)
  const ownerOf = (unit: Surveyed): Surveyed | undefined =>
    (units.length === 1 && value?.kind === 'number' ? value : undefined) ??
    numeric.find(({ name: own }) => unit.name.toLowerCase().replace(UNIT, '') === own.toLowerCase()) ??
    numeric.findLast(({ index }) => index < unit.index) ??
    numeric[0]
  return numeric.map((column) =>
    source(column, {
      name: column === value ? channel : undefined,
      unit: units.find((unit) => ownerOf(unit) === column),
    }),
  )
}
