// A gated command's requests by the names of operations, as the Python package makes them.
import { z } from 'zod'
import { BenchError } from '../../../shared/errors'
import { parseQuantity, valueIn } from '../../../shared/quantity'
import { findSetting, findTarget } from '../../instruments/actions'
import { finite, setting } from '../../instruments/interpreters/value'
import type { Command, Device, Target } from '../../instruments/model'
import { parseReply } from '../../instruments/reply'
import { nameOf, parseValue } from '../../instruments/wire'
import type { Gateway } from './gateway'

const target = z.string().max(400)

export const namedCall = z.discriminatedUnion('call', [
  z.object({ call: z.literal('devices') }),
  z.object({ call: z.literal('set'), target, value: z.union([z.number(), z.string().max(400), z.boolean()]) }),
  z.object({ call: z.literal('do'), target }),
  z.object({ call: z.literal('measure'), target }),
])
export type NamedCall = z.infer<typeof namedCall>

function describe(gateway: Gateway, device: Device): unknown {
  const operations = [...(device.profile?.operations.values() ?? [])].map((operation) => {
    const { name, unit, takesValue, values, query, readback } = operation
    return {
      name,
      class: operation.class,
      unit,
      takes: takesValue ? (values ? 'key' : 'number') : null,
      keys: [...(values?.keys() ?? [])],
      readable: (query ?? readback) !== null,
      limit: gateway.limitOf({ device, operation }),
    }
  })
  return { name: device.name, operations }
}

function settingOf({ device, operation }: Target, given: number | string | boolean): Command[] {
  const isSwitched = typeof given === 'boolean' || ((given === 0 || given === 1) && operation.values?.has('on'))
  const text = isSwitched ? (given ? 'on' : 'off') : String(given)
  const value = operation.values ? parseValue(operation, text) : finite(valueIn(parseQuantity(text), operation.unit))
  return setting(device, operation, value)
}

/** A mistake in a name or a value is the caller's error, and sends nothing. A refusal ends the command. */
export async function byName(gateway: Gateway, request: NamedCall): Promise<unknown> {
  const { devices } = gateway
  if (request.call === 'devices') return devices.map((device) => describe(gateway, device))
  const found = (request.call === 'set' ? findSetting : findTarget)(request.target, { devices })
  const { operation } = found
  const name = nameOf(found)
  if (request.call === 'set') {
    await gateway.perform(`set ${name} to ${request.value}`, settingOf(found, request.value))
    return null
  }
  if (request.call === 'do' && operation.takesValue) throw new BenchError('input', `${name} needs a value.`, 'Set it.')
  if (request.call === 'measure' && !operation.query && !operation.readback) {
    throw new BenchError('input', `${name} cannot be read.`, 'Give it a query or a readback.')
  }
  const reply = await gateway.perform(`${request.call} ${name}`, [{ kind: request.call, ...found }])
  if (request.call === 'do') return null
  const reading = parseReply(operation, reply ?? '', null)
  if (typeof reading === 'string') return { value: reading, unit: '' }
  return { ...reading, uncertainty: found.device.uncertainties.get(operation.name)?.text }
}
