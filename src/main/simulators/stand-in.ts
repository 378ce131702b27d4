import type { Operation, Profile } from '../devices/model'
import { LineFramer } from '../devices/protocols/line-framer'
import type { Connect } from '../devices/transports/link'

const SWITCH = new Map(Object.entries({ ON: '1', OFF: '0' }))

/** The value in a line that fits a `send` template, or null. */
function valueIn(template: string, line: string): string | null {
  const [before = '', after] = template.split('{value}')
  if (after === undefined || !line.startsWith(before) || !line.endsWith(after)) return null
  return line.slice(before.length, line.length - after.length)
}

/**
 * Plays a device that has no simulator, from its profile alone: a setting reads back as it was set, and any other
 * query gets the operation's `sim`. With neither there is no reply, as nothing is made up.
 */
export function standIn(profile: Profile): Connect {
  const operations = [...profile.operations.values()]
  const settings = new Map<string, string>()

  const remember = (operation: Operation, line: string): boolean => {
    for (const template of operation.send) {
      const value = valueIn(template, line)
      // By SCPI's convention `OUTP ON` is read with `OUTP?`.
      const query = operation.readback ?? `${template.split('{value}')[0]?.trim()}?`
      if (value !== null) settings.set(query, SWITCH.get(value) ?? value)
      if (value !== null || template === line) return true
    }
    return false
  }

  const respond = (line: string): string | null => {
    const { identity, errors } = profile
    if (line === identity?.query) return identity.sim ?? `${identity.expect},SIMULATED`
    if (line === errors?.query) return '0,"No error"'
    const asked = operations.filter(({ query, readback }) => line === query || line === readback)
    if (asked.length === 0) return operations.find((operation) => remember(operation, line))?.ack ?? null
    const value = settings.get(line) ?? asked.find(({ sim }) => sim !== null)?.sim
    return value ? `${asked[0]?.reply?.before ?? ''}${value}${asked[0]?.reply?.after ?? ''}` : null
  }

  return async (events) => {
    const framer = new LineFramer(profile.terminator)
    return {
      close: async () => {},
      write: async (bytes) => {
        for (const reply of framer.push(bytes).map(respond)) {
          if (reply !== null) setImmediate(() => events.data(Buffer.from(reply + profile.terminator)))
        }
      },
    }
  }
}
