import { normaliseUnit } from '../../../../shared/quantity'
import { type Column, columnsOf, type Format, kindOf } from '../layout'
import { meterUnit } from '../units'
import { numberOf, onFirstTime, rowWith, seconds, setting, steps, under } from './parts'

const horizontal = (index: number, unit: string = 's'): Column =>
  /^s$/i.test(unit) ? seconds(index) : { index, name: unit === 'Hz' ? 'frequency' : 'x', unit }

/** For each channel: a setting's name, its value and a spare cell, then a sample's time and value. */
const tektronixTds: Format = {
  name: 'Tektronix TDS or TBS scope',
  read(rows) {
    const [first] = rows
    if (first?.cells[0] !== 'Record Length' || !kindOf(first.cells[3] ?? '') || !kindOf(first.cells[4] ?? ''))
      return null
    const blocks = first.cells.flatMap((cell, at) => (cell === 'Record Length' ? [at] : []))
    const columns = blocks.flatMap((at) => {
      const stated = (name: string): string | undefined => rows.find(({ cells }) => cells[at] === name)?.cells[at + 1]
      const channel = {
        index: at + 4,
        name: stated('Source') ?? 'value',
        unit: meterUnit(stated('Vertical Units') ?? ''),
      }
      return [horizontal(at + 3, stated('Horizontal Units')), channel]
    })
    const times = blocks.map((at) => at + 3)
    return onFirstTime(rows, { start: first.line, headers: [], columns, opening: 'Record Length' }, times)
  },
}

const tektronixMso: Format = {
  name: 'Tektronix DPO, MDO or MSO scope',
  read(rows) {
    const header = rowWith(rows, /^(time|frequency)$/i, /./)
    if (!header || !rowWith(rows, 'Model') || !rowWith(rows, 'Horizontal Units')) return null
    const times = header.cells.flatMap((cell, at) => (cell === header.cells[0] ? [at] : []))
    const channels = columnsOf(header.cells).filter(({ index }) => header.cells[index] && !times.includes(index))
    // The settings stand above their channel, or in a block for each.
    const stated = setting(rows, 'Vertical Units')
    const units = stated.filter((cell) => cell && cell !== 'Vertical Units')
    const columns = channels.map((column, at) => ({
      ...column,
      unit: meterUnit((units.length === channels.length ? units[at] : stated[column.index - 1]) ?? ''),
    }))
    const x = horizontal(0, setting(rows, 'Horizontal Units')[0])
    return onFirstTime(rows, { ...under(header), columns: [x, ...columns] }, times)
  },
}

/** The second row has the units, then the time of sample 0 and the step. */
const rigol: Format = {
  name: 'Rigol scope',
  read(rows) {
    const row = rows.findIndex(({ cells }) => /^start,increment$/i.test(cells.slice(-2).join()))
    const [header, units] = [rows[row], rows[row + 1]]
    if (!header || !units || header.cells.length < 3 || kindOf(units.cells[0] ?? '')) return null
    const at = header.cells.length - 2
    const numbered = /^x$/i.test(header.cells[0] ?? '')
    const layout = under(header, units)
    const x = steps(numberOf(units.cells[at]), numberOf(units.cells[at + 1]), numbered ? 0 : undefined)
    return { ...layout, columns: layout.columns.slice(numbered ? 1 : 0, at), x }
  },
}

/** `CH1V,CH2V,t0 =-5e-03, tInc = 1e-05`. Some have a column of times first, and a file of the screen has only that. */
const rigolDho: Format = {
  name: 'Rigol DHO or MSO5000 scope',
  read(rows) {
    const header = rows.find(({ cells }) => /^tInc ?=/.test(cells.at(-1) ?? '')) ?? rows[0]
    if (!header) return null
    const [, t0, tInc] = /^t0 ?= ?(\S+?)s? tInc ?= ?(\S+?)s?$/.exec(header.cells.slice(-2).join(' ')) ?? []
    const headings = tInc ? header.cells.slice(0, -2) : header.cells
    const isTimed = headings[0] === 'Time(s)'
    const channelOf = (heading: string): string[] => /^((?:CH|MATH)\d)([VAW])$/i.exec(heading)?.slice(1) ?? []
    if (!tInc && !(isTimed && headings.length > 1 && headings.slice(1).every((each) => channelOf(each).length)))
      return null
    const columns = columnsOf(headings).map((column) => {
      const [name = column.name, unit = column.unit] = channelOf(column.name)
      return { ...column, name, unit }
    })
    return { ...under(header), columns, x: isTimed ? 0 : steps(numberOf(t0), numberOf(tInc)) }
  },
}

const siglent: Format = {
  name: 'Siglent scope',
  read(rows) {
    const header = rowWith(rows, 'Second', /./)
    if (!header || !rowWith(rows, 'Record Length', /^Analog:/)) return null
    // A setting reads `V`, or `CH1:V` with a cell or a word for each channel.
    const listed = (name: string): string[] => setting(rows, name).join(' ').replace(/:\s+/g, ':').split(/\s+/)
    const scaled = listed('Vertical Scale').map((each) => /^(\w+):/.exec(each)?.[1])
    const columns = header.cells.slice(1).map((heading, at) => ({
      index: at + 1,
      name: listed('Source')[at] || (scaled[at] ?? heading),
      unit: normaliseUnit(listed('Vertical Units')[at]?.replace(/^.*:/, '') || (heading === 'Value' ? '' : heading)),
    }))
    return { ...under(header), columns: [seconds(0), ...columns], x: 0 }
  },
}

const infiniiVision: Format = {
  name: 'Keysight InfiniiVision scope',
  read([header, units]) {
    if (header?.cells[0] !== 'x-axis' || !units || header.cells.length < 2 || units.cells.some(kindOf)) return null
    const layout = under(header, units)
    const columns = layout.columns.map((column) =>
      column.index === 0
        ? horizontal(0, column.unit.replace('Hertz', 'Hz'))
        : { ...column, name: column.name.replace(/^\d$/, 'CH$&'), unit: column.unit.replace('Ampere', 'A') },
    )
    return { ...layout, columns, x: 0 }
  },
}

/** The file does not say the unit of its amplitudes. */
const lecroy: Format = {
  name: 'Teledyne LeCroy scope',
  read(rows) {
    const header = rowWith(rows, 'Time', /^Ampl/)
    if (!header || !rowWith(rows.slice(0, 1), /^LECROY/)) return null
    const layout = under(header)
    const columns = [seconds(0), ...layout.columns.slice(1)]
    const segments = numberOf(setting(rows, 'Segments')[0])
    if (!(segments > 1)) return { ...layout, columns, x: 0 }
    const notes = [`Its ${segments} segments each have their own trigger, so they are charted by row.`]
    return { ...layout, columns: columns.slice(1), x: 'row', notes }
  },
}

const rohdeSchwarz: Format = {
  name: 'Rohde & Schwarz scope',
  read([header]) {
    const unit = /^in (s|Hz)$/.exec(header?.cells[0] ?? '')?.[1]
    if (!header || !unit || header.cells.length < 2) return null
    const layout = under(header)
    return { ...layout, columns: [horizontal(0, unit), ...layout.columns.slice(1)], x: 0 }
  },
}

/** The headings are in the program's language. */
const picoScope: Format = {
  name: 'PicoScope',
  read([header, units]) {
    if (!header || !units || !/^\S+ [A-H]$/.test(header.cells[1] ?? '')) return null
    return units.cells.every((cell) => /^\([^()]*\)$/.test(cell)) ? { ...under(header, units), x: 0 } : null
  },
}

const waveForms: Format = {
  name: 'Digilent WaveForms',
  read(rows) {
    if (!rows[0]?.cells[0]?.startsWith('#Digilent WaveForms')) return null
    const header = rowWith(rows, /^[^#]/)
    return header && header.cells.length > 1 && !header.cells.some(kindOf) ? { ...under(header), x: 0 } : null
  },
}

export const SCOPES = [
  tektronixTds,
  tektronixMso,
  rigol,
  rigolDho,
  siglent,
  infiniiVision,
  lecroy,
  rohdeSchwarz,
  picoScope,
  waveForms,
]
