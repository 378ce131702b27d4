// What the readers share.
import { type Column, columnsOf, kindOf, type Layout } from '../layout'
import type { Row } from '../rows'

/** The first row that begins with these cells. */
export function rowWith(rows: Row[], ...start: (string | RegExp)[]): Row | undefined {
  return rows.find(({ cells }) =>
    start.every((wanted, at) => (typeof wanted === 'string' ? cells[at] === wanted : wanted.test(cells[at] ?? ''))),
  )
}

/** The cells after a setting's name. */
export const setting = (rows: Row[], name: string): string[] => rowWith(rows, name)?.cells.slice(1) ?? []

/** A setting's number, which never has a thousands mark. */
export const numberOf = (text: string = ''): number => (text ? Number(text.replace(',', '.')) : NaN)

export const seconds = (index: number): Column => ({ index, name: 'time', unit: 's' })

/** The table under a header, and perhaps under a row of units. */
export function under(header: Row, units?: Row): Layout {
  const headers = units ? [header, units] : [header]
  return { start: (units ?? header).line + 1, headers, columns: columnsOf(header.cells, units?.cells) }
}

export const without = (layout: Layout, pattern: RegExp): Layout => ({
  ...layout,
  columns: layout.columns.filter(({ name }) => !pattern.test(name)),
})

/** Samples at a steady rate. If the file's figures for it are no numbers, they are charted by row. */
export const steps = (startS: number, stepS: number, index?: number): Layout['x'] =>
  Number.isFinite(startS) && stepS > 0 && Number.isFinite(stepS) ? { startS, stepS, index } : 'row'

/** Channels that each follow a time column of their own are kept where those times are the first column's. */
export function onFirstTime(rows: Row[], layout: Layout, times: number[]): Layout {
  const [first = 0] = times
  const values = rows.filter(({ line, cells }) => line >= layout.start && kindOf(cells[first] ?? ''))
  const agrees = (time: number): boolean => values.every(({ cells }) => !cells[time] || cells[time] === cells[first])
  const channels = layout.columns.filter(({ index }) => !times.slice(1).includes(index))
  const apart = channels.filter(({ index }) => !agrees(times.findLast((time) => time <= index) ?? first))
  return {
    ...layout,
    x: first,
    columns: channels.filter((column) => !apart.includes(column)),
    notes: apart.map(({ name }) => `${name} has times of its own, and is not charted. Save it in a file of its own.`),
  }
}
