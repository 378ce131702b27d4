// `benchgate lot`: a lot's yield, causes and capability.
import { describeCounts, describeDistribution, figuresOf, lotTitle, percent } from '../../../shared/lot-figures'
import type { Distribution, Lot } from '../../../shared/model/lot'
import { type Context, EXIT, type ExitCode } from './context'

const BAR_CHARS = 30
const UNITS_NAMED = 20

export interface LotOptions {
  lot?: string
  list?: boolean
  first?: boolean
  simulated?: boolean
}

export const describeYield = (lot: Lot): string =>
  `${lotTitle(lot)}${lot.simulated ? ', in simulation' : ''}: ${describeCounts(lot)}. ` +
  `Yield ${percent(lot.yield)}, first-pass yield ${percent(lot.firstPassYield)}.`

function histogramLines({ bins, lower, upper }: Distribution): string[] {
  const most = Math.max(...bins.map(({ count }) => count))
  const width = Math.max(...bins.map(({ from, to }) => `${from} to ${to}`.length))
  const rows = bins.map(({ from, to, count, failed }) => {
    const bar = '#'.repeat(Math.ceil((BAR_CHARS * count) / most))
    const text = `${`${from} to ${to}`.padStart(width)} | ${bar}${count ? ` ${count}` : ''}${failed ? ` (${failed} failed)` : ''}`
    return { at: (from + to) / 2, text }
  })
  const rule = (at: number | null, name: string): typeof rows =>
    at === null ? [] : [{ at, text: `${'-'.repeat(width)} + ${name} ${at}` }]
  return [...rule(lower, 'min'), ...rows, ...rule(upper, 'max')].sort((a, b) => a.at - b.at).map(({ text }) => text)
}

function measurementLines(found: Distribution): string[] {
  const figures = figuresOf(found).map((pair) => pair.join(' '))
  const body = [figures.join('   '), ...found.notes.map((note) => `! ${note}`), ...histogramLines(found)]
  return ['', `${found.name}: ${describeDistribution(found)}`, ...body.map((line) => `  ${line}`)]
}

function lotLines(lot: Lot): string[] {
  const notes = lot.notes.map((note) => `! ${note}`)
  if (lot.unitCount === 0) {
    const next =
      lot.notCounted.simulated && !lot.simulated
        ? 'Add --simulated to count simulations.'
        : 'Test some with `benchgate run --lot NAME --each`.'
    return [lot.name === null ? 'No unit has been tested.' : `${lotTitle(lot)} has no units.`, ...notes, next]
  }
  const open = lot.units.filter(({ verdict }) => verdict !== 'PASS')
  return [
    describeYield(lot),
    ...lot.variants.map(
      (each) =>
        `  ${each.variant ?? 'No variant'}: ${describeCounts(each)}. Yield ${percent(each.yield)}, first-pass ${percent(each.firstPassYield)}.`,
    ),
    ...notes,
    ...(lot.causes.length ? ['', 'Causes, by the units that met them:'] : []),
    ...lot.causes.map(
      ({ cause, step, units, notPassed }) =>
        `  ${String(units).padStart(4)}  ${cause}${step ? ` (step ${step})` : ''}; ${notPassed} not passed since`,
    ),
    ...(open.length ? ['', 'Not passed:'] : []),
    ...open.slice(0, UNITS_NAMED).map(({ serial, verdict, cause }) => `  ${serial}: ${verdict}. ${cause ?? ''}`),
    ...(open.length > UNITS_NAMED ? [`  and ${open.length - UNITS_NAMED} more, which --json lists`] : []),
    ...(lot.measurements.length ? ['', `Each unit's ${lot.readings} reading.`] : []),
    ...lot.measurements.flatMap(measurementLines),
  ]
}

export async function lot(context: Context, options: LotOptions): Promise<ExitCode> {
  const { terminal } = context
  if (options.list) {
    const lots = await context.call('read', 'lots.list', {})
    const lines = lots.map((each) => `${lotTitle(each)}: ${each.units} real units, last tested ${each.lastAt}`)
    terminal.result({ lots }, lines.length ? lines : ['No unit has been tested.'])
    return EXIT.good
  }
  const { simulated, first } = options
  const found = await context.call('read', 'lots.read', {
    lot: options.lot,
    simulated,
    readings: first ? 'first' : 'last',
  })
  terminal.result(found, lotLines(found))
  return EXIT.good
}
