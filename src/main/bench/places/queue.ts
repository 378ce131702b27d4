// Finds the place that some work will have, waiting in labgrid's queue if need be.
import { BenchError } from '../../../shared/errors'
import { describeChoice, describeTags, type PlaceChoice } from '../../../shared/model/places'
import type { Permit } from '../../gate/admission'
import { refusal } from '../../gate/approval'
import { isChosen, placeRefusal } from '../../gate/places'
import type { Place } from '../../instruments/labgrid/coordinator'
import { pinnedSetup } from '../../instruments/setup'

export const isFree = ({ holder, reserved }: Place): boolean => holder === null && !reserved

/** The places that would do: the one that is named, or else all that have the tags. */
export function placesFor(choice: PlaceChoice, name: string | null, all: Place[]): [Place, ...Place[]] {
  const [first, ...others] = all.filter((place) => (name ? place.name === name : isChosen(choice, place)))
  if (first) return [first, ...others]
  const real = name && all.find(({ aliases }) => aliases.includes(name))?.name
  const what = name ? `no place "${name}"` : `no place tagged ${describeTags(choice.tags)}`
  const next = real ? `That is an alias: write ${real}.` : 'See `benchgate devices` for those that it has.'
  throw new BenchError('input', `The coordinator at ${choice.coordinator} has ${what}.`, next)
}

/** Throws unless the permit's own bench.yaml allows the place. It may have been approved since the place was asked for. */
export function requireCovered(permit: Permit, coordinator: string, place: Pick<Place, 'name' | 'tags'>): void {
  const choice = permit.approval.id ? pinnedSetup(permit.approval).labgrid : null
  const refused =
    choice?.coordinator === coordinator
      ? placeRefusal(permit, choice, place)
      : refusal(`No approval covers the places of ${coordinator}.`)
  if (refused) throw refused
}

const describeTaken = ({ name, holder }: Place): string => `${name} is ${holder ? `held by ${holder}` : 'reserved'}`

export function describeWait(choice: PlaceChoice, name: string | null, places: Place[]): string {
  const taken = places.slice(0, 4).map(describeTaken).join(', ')
  return `Waiting in labgrid's queue for ${describeChoice({ ...choice, place: name })}. ${taken}.`
}

export const notFree = (places: Place[]): BenchError =>
  new BenchError(
    'busy',
    `No place is free: ${places.slice(0, 4).map(describeTaken).join(', ')}.`,
    "Try again later. A run or a lease waits in labgrid's queue.",
  )
