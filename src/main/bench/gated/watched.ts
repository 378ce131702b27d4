// A trip's reading sets a meter to its own function and range, between any two messages of a gated command.
import type { BenchError } from '../../../shared/errors'
import { refusal } from '../../gate/approval'
import { HOUSEKEEPING } from '../../instruments/interpreters/value'
import type { Command } from '../../instruments/model'
import type { Trip } from '../../instruments/trips'
import { wireOf } from '../../instruments/wire'

/** SCPI's queries that read whatever the instrument was last set up for. */
const AS_SET_UP = /^:?(READ|FETC|DATA)/i

/** Why a command cannot share its instrument with these trips: it would undo their set-up, or they its own. */
export function watchedRefusal(command: Command, trips: Trip[]): BenchError | null {
  const { query } = wireOf(command)
  const setsUp = command.operation.name === HOUSEKEEPING && command.operation.class !== 'read'
  const relies = AS_SET_UP.test(query ?? '')
  const trip = trips.find(({ operation }) => setsUp || (relies && operation.query !== query))
  if (!trip) return null
  const message = `A trip reads ${trip.name} all the time, which would undo any other set-up of that instrument.`
  return refusal(message, "Use the profile's own readings, such as MEAS:VOLT?, or give the trip another instrument.")
}
