// What `as` names stand for: in the text of a procedure, and while it runs.
import { addSamples, CELL, COUNT, MAX, MEAN, mergeCell, MIN, SQUARES } from '../capture/summary'

/** What is known of a name before the run. */
export interface Variable {
  name: string
  unit: string
  /** The words that it can hold, where they are known. */
  keys: string[] | null
  /** The sweeps and repeats around the action that gives it, outermost first. Only their identity matters. */
  loops: object[]
  /** Whether one action gives many points, as a capture does. */
  many: boolean
  /** Whether each of its points in a loop is the mean of several samples. */
  sampled: boolean
}

export interface NameScope {
  /** The `as` names so far. Parsing adds to it. */
  names: Map<string, Variable>
  /** The sweeps and repeats around what is being parsed, outermost first. */
  loops?: object[]
}

/** A name that is given twice in one loop is one series. Given anywhere else, it begins anew. */
export function declare(
  { names, loops = [] }: NameScope,
  name: string,
  unit: string,
  { keys = null, many = false, sampled = false }: Partial<Pick<Variable, 'keys' | 'many' | 'sampled'>> = {},
): Variable {
  const known = names.get(name)
  const isSame =
    known?.unit === unit &&
    known.many === many &&
    known.sampled === sampled &&
    loops.length > 0 &&
    known.loops.at(-1) === loops.at(-1)
  const variable = isSame ? known : { name, unit, keys, loops, many, sampled }
  names.set(name, variable)
  return variable
}

/** How many levels of points a name has. At 0 it is no series. */
export const depthOf = ({ loops, many }: Variable): number => loops.length + Number(many)

/** Some points. `squares` is the sum of their squared deviations from the mean. */
export interface Summary {
  count: number
  min: number
  max: number
  mean: number
  squares: number
  first: number
  last: number
}

function summaryOf(cell: Float64Array, first: number, last: number): Summary {
  const field = (at: number): number => cell[at] ?? NaN
  const [count, min, max, mean, squares] = [field(COUNT), field(MIN), field(MAX), field(MEAN), field(SQUARES)]
  return { count, min, max, mean, squares, first, last }
}

/** Null if any of the points is missing. */
export function summarise(points: number[]): Summary | null {
  const cell = new Float64Array(CELL)
  addSamples(cell, 0, Float64Array.from(points), 0, points.length)
  return cell[COUNT] === points.length ? summaryOf(cell, points[0] ?? NaN, points.at(-1) ?? NaN) : null
}

export const stdevOf = ({ count, squares }: Summary): number => (count > 1 ? Math.sqrt(squares / (count - 1)) : NaN)

/** The points of one name within one pass of a loop, or within the whole run. */
class Series {
  /** Empty for a capture, whose samples are on disk. */
  readonly points: number[] = []
  private readonly cell = new Float64Array(CELL)
  private first = NaN
  private last = NaN
  private whole = true

  constructor(readonly pass: number) {}

  add(summary: Summary | null): void {
    if (!summary) this.whole = false
    if (!summary?.count) return
    if (this.cell[COUNT] === 0) this.first = summary.first
    this.last = summary.last
    mergeCell(this.cell, 0, summary.count, summary.min, summary.max, summary.mean, summary.squares)
  }

  get summary(): Summary | null {
    return this.whole ? summaryOf(this.cell, this.first, this.last) : null
  }
}

/** A number, or a word such as `on`. NaN where the reading is missing. */
export type Value = number | string

/** What the names of a run hold. */
export class Values {
  private newest = new Map<string, Value>()
  /** For each name, a series at each level: the whole run, then the current pass of each loop around it. */
  private series = new Map<Variable, Series[]>()
  /** A number for the run, and for the current pass of each loop that is under way. */
  private readonly passes = [0]
  private passCount = 0
  private readonly samples = new Map<Variable, { pass: number | undefined; summary: Summary | null }>()

  latest(name: string): Value {
    return this.newest.get(name) ?? NaN
  }

  /** The points since the current pass of the loop at `level` began. At level 0, all of them. */
  seriesOf(variable: Variable, level: number): Pick<Series, 'points' | 'summary'> {
    const found = this.series.get(variable)?.[level]
    return found && found.pass === this.passes[level] ? found : new Series(-1)
  }

  /** The samples behind a name's point in the current pass of its own loop. */
  samplesOf(variable: Variable): Summary | null {
    const found = this.samples.get(variable)
    return found && found.pass === this.passes[variable.loops.length] ? found.summary : null
  }

  set(variable: Variable, value: Value, samples: Summary | null = null): void {
    if (variable.sampled) this.samples.set(variable, { pass: this.passes[variable.loops.length], summary: samples })
    const number = typeof value === 'number' ? value : NaN
    this.setMany(variable, value, summarise([number]))
    for (const { points } of this.levelsOf(variable)) points.push(number)
  }

  /** With no summary, some of the points are missing. */
  setMany(variable: Variable, latest: Value, summary: Summary | null): void {
    this.newest.set(variable.name, latest)
    for (const series of this.levelsOf(variable)) series.add(summary)
  }

  /** `level` is 1 for an outermost loop. */
  beginPass(level: number): void {
    this.passes[level] = ++this.passCount
  }

  /** A loop that was cut short, or whose set-up did not hold, has no statistics. */
  spoil(variables: Variable[]): void {
    for (const series of variables.flatMap((variable) => this.levelsOf(variable))) series.add(null)
  }

  /** Gives the function that forgets all that is set from now on, for another attempt at a step. */
  mark(): () => void {
    const [newest, series] = [new Map(this.newest), new Map(this.series)]
    return () => {
      this.newest = new Map(newest)
      this.series = new Map(series)
    }
  }

  private levelsOf(variable: Variable): Series[] {
    const known = this.series.get(variable) ?? []
    const levels = this.passes.slice(0, depthOf(variable)).map((pass, level) => {
      const series = known[level]
      return series?.pass === pass ? series : new Series(pass)
    })
    this.series.set(variable, levels)
    return levels
  }
}
