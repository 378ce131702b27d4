// The actions that take a scope's trace or its screen.
import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { parseBand } from '../../shared/limit'
import { parseQuantity, valueIn } from '../../shared/quantity'
import { controlOf } from '../bench/scope'
import { FIGURE_UNITS, type FigureName, type FigureRequest } from '../capture/figures/figure'
import { USUAL_LEVELS } from '../capture/figures/timing'
import { checkKeys, findDevice, findTarget, parseTimeMs } from '../instruments/actions'
import type { Command, Device, Operation, Target } from '../instruments/model'
import type { TraceFormat } from '../instruments/scope/trace-format'
import { nameOf } from '../instruments/wire'
import type { YamlNode } from '../system/yaml'
import { actionKeys, type Expectation, expectationKeys, parseExpectation } from './expectation'
import { declare, type NameScope } from './names'

const USUAL_BAND = { share: 0.02 }

export interface Figure {
  request: FigureRequest
  /** It names its measurement. */
  label: string
  unit: string
  check: Expectation
}

export interface TraceAction {
  kind: 'trace'
  target: Target
  format: TraceFormat
  /** `wait` for the scope's own trigger, `force` one, or take what is `held` without arming it. */
  trigger: 'wait' | 'force' | 'held'
  withinMs: number
  figures: Figure[]
  continueOnFail: boolean
}

export interface ScreenshotAction {
  kind: 'screenshot'
  target: Target
  continueOnFail: boolean
}

const text = z.string().min(1, 'it must not be empty')
const names = Object.keys(FIGURE_UNITS) as FigureName[]
const figureKeys = {
  figure: z.enum(names, `it must be one of ${names.join(', ')}`),
  from: text.optional(),
  to: text.optional(),
  between: text.optional(),
  band: text.optional(),
  ...expectationKeys,
}
const traceKeys = {
  trace: text,
  trigger: z.enum(['wait', 'force', 'held']).default('wait'),
  within: text.default('10 s'),
  on_fail: checkKeys.on_fail,
  ...actionKeys,
}
const listedFigure = z.strictObject(figureKeys).omit({ when: true })
export const traceSchema = z.strictObject({ ...traceKeys, figures: z.array(listedFigure).optional() })
export const screenshotSchema = z.strictObject({ screenshot: text, on_fail: checkKeys.on_fail, ...actionKeys })
/** The keys that only some figures use. */
const USED_BY = { between: ['rise_time', 'fall_time'], band: ['settling_time'] }

/** A device on its own stands for its first operation of the kind. */
function targetOf(name: string, devices: Device[], what: string, fits: (operation: Operation) => unknown): Target {
  if (name.includes('.')) {
    const target = findTarget(name, { devices })
    if (fits(target.operation)) return target
    throw new BenchError('input', `${name} gives no ${what}.`, 'Name the device alone.')
  }
  const device = findDevice(name, devices)
  const operation = [...(device.profile?.operations.values() ?? [])].find(fits)
  if (operation) return { device, operation }
  throw new BenchError('input', `The profile of ${name} gives no ${what}.`, 'Use the profile of an oscilloscope.')
}

function parseTimeS(written: string): number {
  const quantity = parseQuantity(written)
  if (quantity.unit || quantity.value === 0) return valueIn(quantity, 's')
  throw new BenchError('input', `"${written}" is not a time.`, 'Write it like -2 µs or 5 ms.')
}

function parseLevels(written: string): [number, number] {
  const { min, max } = parseBand(written, '%')
  if (min !== null && max !== null && min >= 5 && min < max && max <= 95) return [min / 100, max / 100]
  throw new BenchError('input', `"${written}" is not two levels from 5 % to 95 %.`, 'Write it like 20 % to 80 %.')
}

function parseSettled(written: string, unit: string): FigureRequest['band'] {
  const quantity = parseQuantity(written.replace(/^(±|\+\/?-)\s*/, ''))
  if (quantity.value > 0 && quantity.unit === '%' && quantity.value < 50) return { share: quantity.value / 100 }
  if (quantity.value > 0 && quantity.unit && quantity.unit !== '%') return { value: valueIn(quantity, unit) }
  throw new BenchError('input', `"${written}" is not a band to settle in.`, `Write it like 2 % or 0.05 ${unit}.`)
}

function parseFigure(node: YamlNode, { device, operation }: Target, scope: NameScope): Figure {
  const keys = node.as(z.object(figureKeys))
  const { figure } = keys
  const [foreign] = Object.entries(USED_BY).find(([key, users]) => node.has(key) && !users.includes(figure)) ?? []
  if (foreign) throw node.get(foreign).error(`${figure} does not use "${foreign}".`, 'Remove it.')
  const at = <T>(key: 'from' | 'to' | 'between' | 'band', parse: (written: string) => T): T | null => {
    const written = keys[key]
    return written === undefined ? null : node.get(key).read(() => parse(written))
  }
  const request = {
    figure,
    fromS: at('from', parseTimeS),
    toS: at('to', parseTimeS),
    between: at('between', parseLevels) ?? USUAL_LEVELS,
    band: at('band', (written) => parseSettled(written, operation.unit)) ?? USUAL_BAND,
  }
  if ((request.fromS ?? -Infinity) >= (request.toS ?? Infinity))
    throw node.error('"to" is not after "from".', 'Swap them.')
  const unit = FIGURE_UNITS[figure] ?? operation.unit
  const check = parseExpectation(node, unit, scope, true)
  const qualifiers = (['from', 'to', 'between', 'band'] as const).flatMap((key) =>
    keys[key] ? `${key} ${keys[key]}` : [],
  )
  return {
    request,
    label: check.as ?? [`${device.name}.${figure}`, ...qualifiers].join(' '),
    unit,
    check: check.as ? { ...check, variable: declare(scope, check.as, unit) } : check,
  }
}

export function parseTrace(node: YamlNode, scope: NameScope & { devices: Device[] }): TraceAction {
  const isSingle = node.has('figure')
  if (!isSingle && ['expect', 'warn', 'as', 'requirement', 'uncertainty', 'guard_band'].some((key) => node.has(key))) {
    throw node.error('A trace is judged by its figures.', 'Add "figure", or put this key on an entry of "figures".')
  }
  node.as<unknown>(isSingle ? z.strictObject({ ...figureKeys, ...traceKeys }) : traceSchema)
  const { trace, trigger, within, on_fail: onFail } = node.as(z.object(traceKeys))
  const target = targetOf(trace, scope.devices, 'trace', (operation) => operation.trace)
  const needed = { held: ['state'], wait: ['state', 'single'], force: ['state', 'single', 'force'] } as const
  const lacking = needed[trigger].find((name) => !controlOf(target.device, name))
  if (lacking) throw node.error(`${nameOf(target)} needs an operation "${lacking}".`, 'Add it to the profile.')
  const listed = node.has('figures') ? node.get('figures').items('"figures"') : []
  return {
    kind: 'trace',
    target,
    format: target.operation.trace as TraceFormat,
    trigger,
    withinMs: parseTimeMs(within),
    figures: (isSingle ? [node] : listed).map((each) => each.read(() => parseFigure(each, target, scope))),
    continueOnFail: onFail === 'continue',
  }
}

export function parseScreenshot(node: YamlNode, devices: Device[]): ScreenshotAction {
  const keys = node.as(screenshotSchema)
  const target = targetOf(keys.screenshot, devices, 'screenshot', (operation) => operation.image)
  return { kind: 'screenshot', target, continueOnFail: keys.on_fail === 'continue' }
}

/** All that one of these actions may ask of its scope. */
export function scopeCommands(action: TraceAction | ScreenshotAction): Command[] {
  const own: Command = { ...action.target, kind: 'measure' }
  if (action.kind === 'screenshot') return [own]
  const { target, trigger } = action
  const control = (name: 'single' | 'force' | 'state', kind: 'do' | 'measure'): Command[] => {
    const found = controlOf(target.device, name)
    return found ? [{ ...found, kind }] : []
  }
  return [
    ...(trigger === 'held' ? [] : control('single', 'do')),
    ...(trigger === 'force' ? control('force', 'do') : []),
    ...control('state', 'measure'),
    own,
  ]
}
