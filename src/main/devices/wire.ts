import Big from 'big.js'
import { BenchError } from '../../shared/errors'
import { formatQuantity, parseQuantity, valueIn } from '../../shared/quantity'
import type { Request } from '../ledger/decide'
import type { Command, Operation, Target } from './model'

export const nameOf = ({ device, operation }: Target): string => `${device.name}.${operation.name}`

/** Plain decimal text that reads back as exactly the value. Rounding could carry it past a limit. */
function wireValue(operation: Operation, value: number | string): string {
  const { values, decimals, name, unit } = operation
  if (values) {
    const text = values.get(String(value))
    if (text !== undefined) return text
    throw new BenchError('input', `"${value}" is not a value of ${name}.`, `Use ${[...values.keys()].join(' or ')}.`)
  }
  if (typeof value !== 'number' || !Number.isFinite(value)) {
    throw new BenchError('input', `${name} takes a finite number.`, 'Give it one.')
  }
  const text = new Big(value).toFixed(decimals ?? undefined)
  if (Number(text) === value) return text
  const message = `${formatQuantity({ value, unit })} cannot be sent exactly: ${name} takes ${decimals} decimals.`
  throw new BenchError('input', message, `Use a value such as ${text}.`)
}

/** Reads the value of a `set`, as one of the operation's keys or a number in its unit. */
export function parseValue(operation: Operation, text: string): number | string {
  const keys = [...(operation.values?.keys() ?? [])]
  const key = keys.includes(text) ? text : keys.find((each) => each.toLowerCase() === text.toLowerCase())
  const value = operation.values ? (key ?? text) : valueIn(parseQuantity(text), operation.unit)
  wireValue(operation, value)
  return value
}

export function describeValue({ unit }: Operation, value: number | string): string {
  return typeof value === 'number' ? formatQuantity({ value, unit }) : value
}

/** What a command puts on the wire: lines that get no value back, then the query that does. */
export function wireOf(command: Command): { send: string[]; query: string | null } {
  const { operation } = command
  if (command.kind === 'set') {
    const text = wireValue(operation, command.value)
    return { send: operation.send.map((line) => line.split('{value}').join(text)), query: operation.readback }
  }
  return operation.takesValue
    ? { send: [], query: operation.readback }
    : { send: operation.send, query: operation.query }
}

export function requestOf(command: Command): Request {
  const { device, operation } = command
  const value = command.kind === 'set' ? command.value : null
  const isSame = (action: Command): boolean =>
    action.operation === operation && action.kind === command.kind && (action.kind !== 'set' || action.value === value)
  return {
    device: device.name,
    operation: operation.name,
    class: command.kind === 'measure' && operation.takesValue ? 'read' : operation.class,
    value: typeof value === 'number' ? value : null,
    towardsSafe: Array.isArray(device.safe) && device.safe.some((action) => action.kind !== 'wait' && isSame(action)),
  }
}

export function listenRequestOf({ name }: Target['device']): Request {
  return { device: name, operation: 'listen', class: 'read', value: null, towardsSafe: false }
}

/** Connecting is an actuation for a device that it starts or resets. */
export function openRequestOf({ device }: Pick<Target, 'device'>): Request | null {
  if (!device.profile?.openActuates) return null
  return { device: device.name, operation: 'open', class: 'actuate', value: null, towardsSafe: false }
}
