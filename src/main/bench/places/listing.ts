import { BenchError } from '../../../shared/errors'
import type { PlaceListing } from '../../../shared/model/places'
import { isChosen } from '../../gate/places'
import { coordinatorAddress } from '../../instruments/labgrid/keys'
import type { Setup } from '../../instruments/setup'
import { findMisfits } from './misfits'
import type { Places } from './places'

function parseAddress(written: string): string {
  const { data } = coordinatorAddress.safeParse(written)
  if (data) return data
  throw new BenchError('input', `"${written}" is no address of a coordinator.`, 'Write it like labgrid.lab:20408.')
}

/** The places of the coordinator that is `given`, or else of bench.yaml's. Nothing is acquired. */
export async function listPlaces(
  places: Pick<Places, 'list' | 'user'>,
  setup: Setup | null,
  given?: string,
): Promise<PlaceListing> {
  const choice = setup?.labgrid
  const coordinator = given ? parseAddress(given) : (choice?.coordinator ?? null)
  const all = coordinator ? await places.list(coordinator) : []
  return {
    coordinator,
    places: all.map((place) => {
      const { name, comment, tags, holder, reserved } = place
      const resources = place.resources.map(({ name, cls, available }) => ({ name, cls, available }))
      const chosen = choice?.coordinator === coordinator && isChosen(choice, place)
      return { name, comment, tags, holder, reserved, resources, chosen, ours: holder === places.user }
    }),
    misfits: setup && choice?.coordinator === coordinator ? findMisfits(choice, setup.devices, all) : [],
  }
}
