import { z } from 'zod'
import type { Source } from '../../shared/errors'
import type { Step } from '../../shared/model/procedure'
import { normaliseUnit } from '../../shared/quantity'
import { checkKeys, DEVICE_SCHEMAS, findSetting, parseCheck, parseDeviceAction, verbOf } from '../instruments/actions'
import { whole } from '../instruments/connection'
import type { Device, DeviceAction, Measure, Operation, Target } from '../instruments/model'
import { nameOf } from '../instruments/wire'
import { oncePer } from '../system/once-per'
import { YamlNode } from '../system/yaml'
import { type Condition, type Formula, parseCondition, parseFormula } from './calc'
import { type CaptureAction, captureSchema, parseCapture } from './capture-action'
import { type Computed, isMapping, parseComputed } from './computed'
import { actionKeys, type Expectation, expectationKeys, parseExpectation } from './expectation'
import { parseRun, type RunAction, runSchema } from './handing-actions'
import { type Listen, listenSchema, parseListen } from './console/listen-action'
import { declare, type NameScope, type Variable } from './names'
import { MAX_POINTS, parseRange, rangeKeys, tooManyPoints } from './sweep'
import {
  parseScreenshot,
  parseTrace,
  type ScreenshotAction,
  screenshotSchema,
  type TraceAction,
  traceSchema,
} from './trace-action'
import { forVariant } from './variants'

const MAX_DEPTH = 8
const MAX_SAMPLES = 10_000

export interface Ask {
  kind: 'ask'
  question: string
  /** What is typed; for a yes-or-no question, `check.limit` is the word that passes, if only one does. */
  form: 'number' | 'text' | 'yes-no'
  unit: string
  check: Expectation
}

export interface Calc {
  kind: 'calc'
  text: string
  formula: Formula
  unit: string
  check: Expectation
}

export type MeasureAction = Measure & { check: Expectation; samples?: number }

/** A `set` whose value is not known until it is reached. */
export interface ComputedSet extends Target {
  kind: 'computed-set'
  to: Computed
}

interface LoopBody {
  as: string | null
  variable?: Variable
  continueOnFail: boolean
  each: Action[]
}

export type SweepAction = LoopBody & Target & { kind: 'sweep'; values: (number | string)[]; log: boolean }
export type Repeat = LoopBody & { kind: 'repeat'; count: number }
export type Loop = SweepAction | Repeat

export type BareAction =
  | Exclude<DeviceAction, { kind: 'measure' }>
  | MeasureAction
  | ComputedSet
  | Ask
  | Calc
  | Loop
  | RunAction
  | Listen
  | CaptureAction
  | TraceAction
  | ScreenshotAction

export type Action = BareAction & { source: Source; when?: Condition }

export interface BlockScope extends NameScope {
  devices: Device[]
  /** How many points the loops around have, multiplied out. */
  points?: number
  variant?: string
}

export const isLoop = <T extends BareAction>(action: T): action is T & Loop =>
  action.kind === 'sweep' || action.kind === 'repeat'
export const sizeOf = (loop: Loop): number => (loop.kind === 'sweep' ? loop.values.length : loop.count)

const text = z.string().min(1, 'it must not be empty')
const unitKey = z.string().default('').transform(normaliseUnit)
const unitOf = ({ limit }: Expectation): string => (limit?.kind === 'band' ? limit.unit : '')
const keysOf = ({ values }: Operation): string[] | null => values && [...values.keys()]
const loopKeys = { each: z.array(z.unknown()), as: checkKeys.as, on_fail: checkKeys.on_fail, ...actionKeys }

const samplesKey = { samples: whole(1, MAX_SAMPLES).default(1) }
const samplesSchema = z.object(samplesKey)
const loopSchema = z.object(loopKeys)
const measureKeys = { ...expectationKeys, ...samplesKey }

/** The keys of each action of a `bench` block, by its verb. */
export const ACTION_SCHEMAS = {
  set: z.strictObject({ set: text, to: z.unknown(), ...actionKeys }),
  do: DEVICE_SCHEMAS.do.extend(actionKeys),
  wait: DEVICE_SCHEMAS.wait.extend(actionKeys),
  measure: DEVICE_SCHEMAS.measure.extend(measureKeys),
  ask: z.strictObject({ ask: text, unit: unitKey, ...expectationKeys }),
  calc: z.strictObject({ calc: text, unit: unitKey, ...expectationKeys }),
  sweep: z.strictObject({ sweep: text, ...rangeKeys, ...loopKeys }),
  repeat: z.strictObject({ repeat: whole(1, MAX_POINTS), ...loopKeys }),
  run: runSchema,
  listen: listenSchema,
  capture: captureSchema,
  trace: traceSchema,
  screenshot: screenshotSchema,
}
const VERBS = Object.keys(ACTION_SCHEMAS) as (keyof typeof ACTION_SCHEMAS)[]

function named(check: Expectation, scope: NameScope, unit: string, more?: Parameters<typeof declare>[3]): Expectation {
  return check.as ? { ...check, variable: declare(scope, check.as, unit, more) } : check
}

function parseAsk(node: YamlNode, scope: BlockScope): Ask {
  const { ask, unit: given, expect, as } = node.as(ACTION_SCHEMAS.ask)
  const written = expect ?? (given || as ? '' : 'yes')
  const word = typeof written === 'string' && /^(?:(yes or no)|(yes|true)|no|false)$/i.exec(written)
  if (word) {
    const limit = word[1] ? null : { kind: 'text' as const, text: word[2] ? 'yes' : 'no' }
    const check = named({ ...parseExpectation(node, '', scope), limit }, scope, '', { keys: ['yes', 'no'] })
    return { kind: 'ask', question: ask, form: 'yes-no', unit: '', check }
  }
  const unit = given || unitOf(parseCheck(node, ''))
  const check = named(parseExpectation(node, unit, scope), scope, unit)
  return { kind: 'ask', question: ask, form: check.limit?.kind === 'text' ? 'text' : 'number', unit, check }
}

function parseCalc(node: YamlNode, scope: BlockScope): Calc {
  const { calc, unit } = node.as(ACTION_SCHEMAS.calc)
  const check = parseExpectation(node, unit, scope, true)
  if (unit === '' && unitOf(check)) throw node.error('This calc has a limit with a unit, but no unit.', 'Add "unit".')
  const formula = parseFormula(calc, unit, scope)
  return { kind: 'calc', text: calc, formula, unit, check: named(check, scope, unit) }
}

function parseMeasure(node: YamlNode, scope: BlockScope): MeasureAction {
  const action = parseDeviceAction(node, 'measure', scope, measureKeys) as Measure
  const { device, operation } = action
  const { samples } = node.as(samplesSchema)
  const check = parseExpectation(node, operation.unit, scope, undefined, device.uncertainties.get(operation.name))
  if (samples > 1 && (operation.values || check.limit?.kind === 'text')) {
    throw node.error(`${nameOf(action)} is read as a word, which has no mean.`, 'Remove "samples".')
  }
  // After its loop, the series is that of the means.
  const many = samples > 1 && !scope.loops?.length
  return {
    ...action,
    samples,
    check: named(check, scope, operation.unit, { many, sampled: samples > 1 && !many, keys: keysOf(operation) }),
  }
}

function parseComputedSet(node: YamlNode, scope: BlockScope): ComputedSet {
  const target = findSetting(node.as(ACTION_SCHEMAS.set).set, scope)
  if (target.operation.values) {
    throw node.error(`${nameOf(target)} takes keys, which cannot be computed.`, 'Write a set with "when" for each key.')
  }
  return { kind: 'computed-set', ...target, to: parseComputed(node.get('to'), target.operation.unit, scope) }
}

function parseBody(node: YamlNode, outer: BlockScope, size: number, operation?: Operation): LoopBody {
  const { as = null, on_fail: onFail } = node.as(loopSchema)
  const scope = { ...outer, loops: [...(outer.loops ?? []), {}], points: (outer.points ?? 1) * size }
  if (scope.points > MAX_POINTS) throw tooManyPoints(node)
  if (scope.loops.length > MAX_DEPTH) {
    throw node.error(`Sweeps and repeats nest at most ${MAX_DEPTH} deep.`, 'Flatten it.')
  }
  const variable = as ? declare(scope, as, operation?.unit ?? '', { keys: operation && keysOf(operation) }) : undefined
  const each = node
    .get('each')
    .items('"each"')
    .map((item) => parseAction(item, scope))
  return { as, variable, continueOnFail: onFail === 'continue', each }
}

function parseSweep(node: YamlNode, scope: BlockScope): SweepAction {
  const target = findSetting(node.as(ACTION_SCHEMAS.sweep).sweep, scope)
  const range = parseRange(node, target.operation)
  return { kind: 'sweep', ...target, ...range, ...parseBody(node, scope, range.values.length, target.operation) }
}

function parseRepeat(node: YamlNode, scope: BlockScope): Repeat {
  const { repeat: count } = node.as(ACTION_SCHEMAS.repeat)
  return { kind: 'repeat', count, ...parseBody(node, scope, count) }
}

function parseBare(node: YamlNode, scope: BlockScope): BareAction {
  const verb = verbOf(node, VERBS)
  if (verb === 'ask') return parseAsk(node, scope)
  if (verb === 'calc') return parseCalc(node, scope)
  if (verb === 'measure') return parseMeasure(node, scope)
  if (verb === 'sweep') return parseSweep(node, scope)
  if (verb === 'repeat') return parseRepeat(node, scope)
  if (verb === 'run') return parseRun(node, scope.devices)
  if (verb === 'listen') return parseListen(node, scope)
  if (verb === 'capture') return parseCapture(node, scope)
  if (verb === 'trace') return parseTrace(node, scope)
  if (verb === 'screenshot') return parseScreenshot(node, scope.devices)
  if (verb === 'set' && isMapping(node.get('to'))) return parseComputedSet(node, scope)
  return parseDeviceAction(node, verb, scope, actionKeys) as BareAction
}

function parseWhen(node: YamlNode, scope: NameScope): Condition | undefined {
  const at = node.get('when')
  return node.has('when') ? at.read(() => parseCondition(at.as(text), scope)) : undefined
}

const isWhenAlone = (node: YamlNode): boolean => node.has('when') && Object.keys(node.value ?? {}).length === 1

function parseAction(node: YamlNode, scope: BlockScope): Action {
  if (isWhenAlone(node)) {
    throw node.error('A "when" on its own is for a whole step.', 'Make it the first entry, or add it to an action.')
  }
  const when = parseWhen(node, scope)
  return { ...node.read(() => parseBare(node, scope)), source: node.source, when }
}

const yamlOf = oncePer(({ yaml, source }: Step['blocks'][number]) => YamlNode.parse(yaml, source))

/** What a step's `bench` blocks say. With no actions it is a manual step. */
export function parseStep({ blocks }: Step, scope: BlockScope): { actions: Action[] | null; when?: Condition } {
  const items = blocks.flatMap((written) => {
    const block = forVariant(yamlOf(written), scope.variant)
    const entries = block.items('A bench block')
    if (entries.length === 0) throw block.error('This bench block is empty.', 'List its actions, or remove it.')
    return entries
  })
  const when = items[0] && isWhenAlone(items[0]) ? parseWhen(items[0], scope) : undefined
  const actions = items.slice(when ? 1 : 0).map((item) => parseAction(item, scope))
  return { actions: actions.length ? actions : null, when }
}

/** Each action, and those inside its sweeps and repeats. */
export function flatten<T extends BareAction>(actions: T[]): (T | Action)[] {
  return actions.flatMap<T | Action>((action) => (isLoop(action) ? [action, ...flatten(action.each)] : [action]))
}

/** The names that some actions give. */
export function variablesIn(actions: BareAction[]): Variable[] {
  return flatten(actions).flatMap((action) => {
    if (action.kind === 'capture') return action.channels.flatMap(({ variable }) => variable ?? [])
    if (action.kind === 'trace') return action.figures.flatMap(({ check }) => check.variable ?? [])
    return (isLoop(action) ? action.variable : 'check' in action ? action.check.variable : undefined) ?? []
  })
}
