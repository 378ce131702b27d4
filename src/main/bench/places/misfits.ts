// What a run would find wrong with bench.yaml at labgrid's places, found before any is acquired.
import { toFailure } from '../../../shared/errors'
import type { Misfit, PlaceChoice } from '../../../shared/model/places'
import type { Place } from '../../instruments/labgrid/coordinator'
import { faultOfResource } from '../../instruments/labgrid/resources'
import type { Device } from '../../instruments/model'
import { placesFor } from './queue'

const MAX_NAMED = 4

function describePlaces(names: string[]): string {
  if (names.length === 1) return `the place ${names[0]}`
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ''
  return `each of the places ${names.slice(0, MAX_NAMED).join(', ')}${more}`
}

/** Places with the same fault are named together. */
function misfitsOf({ name, connection }: Device, places: Place[]): Misfit[] {
  if (connection.kind !== 'labgrid') return []
  const faults = places.flatMap((place) => {
    const fault = faultOfResource(connection.resource, place.resources)
    return fault ? { ...fault, place: place.name } : []
  })
  const distinct = new Map(faults.map((fault) => [fault.what + fault.next, fault]))
  return [...distinct.values()].map(({ what, next }) => {
    const at = faults.flatMap((each) => (each.what === what && each.next === next ? each.place : []))
    return { message: `${name}: ${describePlaces(at)} ${what}.`, next, everywhere: faults.length === places.length }
  })
}

export function findMisfits(choice: PlaceChoice, devices: Device[], all: Place[]): Misfit[] {
  let places: Place[]
  try {
    places = placesFor(choice, choice.place, all)
  } catch (error) {
    const { message, next } = toFailure(error)
    return [{ message, next, everywhere: true }]
  }
  return devices.flatMap((device) => misfitsOf(device, places))
}
