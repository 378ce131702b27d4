// Meters, source meters and power analysers.
import type { Format } from '../layout'
import { numberOf, rowWith, seconds, setting, steps, under, without } from './parts'

/** The file does not say what was measured. */
const truevolt: Format = {
  name: 'Keysight Truevolt meter',
  read(rows) {
    const header = rowWith(rows, 'Reading #', 'Reading')
    if (!header) return null
    const [date, , time] = setting(rows, 'Start date:')
    const stepS = numberOf(setting(rows, 'Sample interval:')[0])
    return { ...without(under(header), /#$/), x: steps(-stepS, stepS, 0), began: `${date} ${time}` }
  },
}

/** A saved reading buffer. `Value` is what a source meter put out. The other columns are ranges and status bits. */
const keithley: Format = {
  name: 'Keithley meter or source meter',
  read(rows) {
    const header = rows.find(({ cells }) => cells.includes('Reading') && cells.includes('Unit'))
    if (!header || !(header.cells.includes('Range Digits') || rowWith(rows, 'Append Mode'))) return null
    const layout = under(header)
    const at = (name: string): number => header.cells.indexOf(name)
    const columns = layout.columns.filter(({ name }) => /^(Reading|Value|Unit|Channel)$/.test(name))
    const common = { ...layout, columns, channel: at('Channel'), implies: { dates: 'mdy' } } as const
    const [relative, fraction] = [at('Relative Time'), at('Fractional Seconds')]
    if (relative >= 0) return { ...common, columns: [...columns, seconds(relative)], x: relative }
    const stamps = layout.columns.filter(({ name }) => /^(Date|Time|Seconds|Fractional Seconds)$/.test(name))
    const x = stamps.find(({ index }) => index !== fraction)?.index
    return x === undefined ? { ...common, x: 'row' } : { ...common, columns: [...columns, ...stamps], x, fraction }
  },
}

/** Each row begins with a word for what it holds. */
const easyExpert: Format = {
  name: 'Keysight B1500 EasyEXPERT',
  read(rows) {
    const header = rowWith(rows, 'DataName', /./)
    if (!header || !rowWith(rows, 'DataValue')) return null
    return { ...without(under(header), /^DataName$/), isValues: ([kind]) => kind === 'DataValue' }
  },
}

/** D0-D7 is eight bits side by side, which would read as a number. */
const powerProfiler: Format = {
  name: 'Nordic Power Profiler',
  read(rows) {
    const header = rowWith(rows.slice(0, 1), 'Timestamp(ms)', 'Current(uA)')
    return header ? { ...without(under(header), /^D0-D7$/), x: 0 } : null
  },
}

export const METERS = [truevolt, keithley, easyExpert, powerProfiler]
