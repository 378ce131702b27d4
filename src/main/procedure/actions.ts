import { z } from 'zod'
import type { Source } from '../../shared/errors'
import type { Step } from '../../shared/model/procedure'
import { normaliseUnit } from '../../shared/quantity'
import { checkKeys, DEVICE_VERBS, findSetting, parseCheck, parseDeviceAction, verbOf } from '../instruments/actions'
import type { Check, Device, DeviceAction, Target } from '../instruments/model'
import { YamlNode } from '../system/yaml'
import { type Formula, parseFormula } from './calc'
import { type CaptureAction, parseCapture } from './capture-action'
import { type Listen, parseListen, parseRun, type RunAction } from './handing-actions'
import { MAX_SWEEP_POINTS, sweepValues, tooManyPoints } from './sweep'

const VERBS = [...DEVICE_VERBS, 'ask', 'calc', 'sweep', 'run', 'listen', 'capture'] as const
const MAX_SWEEP_DEPTH = 8

export interface Ask {
  kind: 'ask'
  question: string
  /** What is typed; for a yes-or-no question, `check.limit` is the word that passes. */
  form: 'number' | 'text' | 'yes-no'
  unit: string
  check: Check
}

export interface Calc {
  kind: 'calc'
  text: string
  formula: Formula
  unit: string
  check: Check
}

export interface SweepAction extends Target {
  kind: 'sweep'
  values: number[]
  as: string | null
  continueOnFail: boolean
  each: Action[]
}

export type Action =
  DeviceAction | ({ source: Source } & (Ask | Calc | SweepAction | RunAction | Listen | CaptureAction))

export interface BlockScope {
  devices: Device[]
  /** The `as` names so far, each with its unit. Parsing adds to it. */
  names: Map<string, string>
}

const text = z.string().min(1, 'it must not be empty')
const unitKey = z.string().default('').transform(normaliseUnit)
const unitOf = ({ limit }: Check): string => (limit?.kind === 'band' ? limit.unit : '')

function parseAsk(node: YamlNode): Ask {
  const { ask, unit: given, expect, as } = node.as(z.strictObject({ ask: text, unit: unitKey, ...checkKeys }))
  const word = /^(?:(yes|true)|no|false)$/i.exec(expect ?? (given || as ? '' : 'yes'))
  if (word) {
    const limit = { kind: 'text' as const, text: word[1] ? 'yes' : 'no' }
    return { kind: 'ask', question: ask, form: 'yes-no', unit: '', check: { ...parseCheck(node, ''), limit } }
  }
  const unit = given || unitOf(parseCheck(node, ''))
  const check = parseCheck(node, unit)
  return { kind: 'ask', question: ask, form: check.limit?.kind === 'text' ? 'text' : 'number', unit, check }
}

function parseCalc(node: YamlNode, { names }: BlockScope): Calc {
  const { calc, unit } = node.as(z.strictObject({ calc: text, unit: unitKey, ...checkKeys }))
  const check = parseCheck(node, unit, true)
  if (unit === '' && unitOf(check)) throw node.error('This calc has a limit with a unit, but no unit.', 'Add "unit".')
  return { kind: 'calc', text: calc, formula: parseFormula(calc, unit, names), unit, check }
}

function parseSweep(node: YamlNode, scope: BlockScope, outer: number[]): SweepAction {
  const any = z.unknown().optional()
  const range = { from: any, to: any, step: any, values: any }
  const keys = node.as(
    z.strictObject({ sweep: text, ...range, each: z.array(any), as: checkKeys.as, on_fail: checkKeys.on_fail }),
  )
  const target = findSetting(keys.sweep, scope)
  const values = sweepValues(node, target.operation)
  const sizes = [...outer, values.length]
  if (sizes.reduce((product, size) => product * size) > MAX_SWEEP_POINTS) throw tooManyPoints(node)
  if (sizes.length > MAX_SWEEP_DEPTH) throw node.error(`Sweeps nest at most ${MAX_SWEEP_DEPTH} deep.`, 'Flatten it.')
  if (keys.as) scope.names.set(keys.as, target.operation.unit)
  const each = node
    .get('each')
    .items('"each"')
    .map((item) => parseAction(item, scope, sizes))
  return { kind: 'sweep', ...target, values, as: keys.as ?? null, continueOnFail: keys.on_fail === 'continue', each }
}

function parseAction(node: YamlNode, scope: BlockScope, sweeps: number[]): Action {
  const verb = verbOf(node, VERBS)
  const { source } = node
  const action = node.read((): Action => {
    if (verb === 'ask') return { source, ...parseAsk(node) }
    if (verb === 'calc') return { source, ...parseCalc(node, scope) }
    if (verb === 'sweep') return { source, ...parseSweep(node, scope, sweeps) }
    if (verb === 'run') return { source, ...parseRun(node, scope.devices) }
    if (verb === 'listen') return { source, ...parseListen(node, scope.devices) }
    if (verb === 'capture') return { source, ...parseCapture(node, scope.devices) }
    return parseDeviceAction(node, verb, scope)
  })
  if ('check' in action && action.check.as) {
    scope.names.set(
      action.check.as,
      action.kind === 'measure' ? action.operation.unit : 'unit' in action ? action.unit : '',
    )
  }
  return action
}

/** The actions of a step's `bench` blocks; null for a manual step. */
export function parseActions({ blocks }: Step, scope: BlockScope): Action[] | null {
  if (blocks.length === 0) return null
  return blocks.flatMap(({ yaml, source }) => {
    const block = YamlNode.parse(yaml, source)
    const items = block.items('A bench block')
    if (items.length === 0) throw block.error('This bench block is empty.', 'List its actions, or remove it.')
    return items.map((item) => parseAction(item, scope, []))
  })
}

/** Each action, and those inside its sweeps. */
export function flatten(actions: Action[]): Action[] {
  return actions.flatMap((action) => (action.kind === 'sweep' ? [action, ...flatten(action.each)] : [action]))
}
