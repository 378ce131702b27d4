import Big from 'big.js'
import { z } from 'zod'
import { parseQuantity, valueIn } from '../../shared/quantity'
import type { Operation } from '../instruments/model'
import { parseValue } from '../instruments/wire'
import type { YamlNode } from '../system/yaml'

/** For a whole step, nested sweeps multiplied out. */
export const MAX_SWEEP_POINTS = 100_000

export function tooManyPoints(node: YamlNode): Error {
  return node.error(`This sweep has more than ${MAX_SWEEP_POINTS} points.`, 'Use a larger step.')
}

/** The values of a sweep. Decimal arithmetic keeps 0.1 + 0.2 off the wire, and the last point from passing `to`. */
export function sweepValues(node: YamlNode, operation: Operation): number[] {
  const toNumber = (at: YamlNode, text: string): number => {
    const value = at.read(() => parseValue(operation, text))
    if (typeof value === 'number') return value
    throw at.error(`${operation.name} takes keys, and only numbers can be swept.`, 'Write a set for each key.')
  }
  const keys = ['from', 'to', 'step']
  if (node.has('values')) {
    if (keys.some((key) => node.has(key))) throw node.error('This sweep has values and a range.', 'Keep one.')
    const items = node.get('values').items('"values"')
    if (items.length === 0) throw node.error('This sweep has no values.', 'List some.')
    return items.map((item) => toNumber(item, item.as(z.string())))
  }
  const written = node.as(z.object({ from: z.string(), to: z.string(), step: z.string() }))
  const [from, to] = [toNumber(node.get('from'), written.from), toNumber(node.get('to'), written.to)]
  const size = node.get('step').read(() => valueIn(parseQuantity(written.step), operation.unit))
  if (size === 0 || (size < 0 && to > from)) {
    throw node.get('step').error(`A step of ${written.step} never reaches ${written.to}.`, 'Give a positive step.')
  }
  if (Math.abs((to - from) / size) >= MAX_SWEEP_POINTS) throw tooManyPoints(node)
  const step = new Big(Math.abs(size)).times(to < from ? -1 : 1)
  const length = new Big(to).minus(from).div(step).round(0, Big.roundDown).toNumber() + 1
  return Array.from({ length }, (_, index) => toNumber(node, step.times(index).plus(from).toString()))
}
