import type { PlaceListing } from '../../../shared/model/places'
import { listPlaces } from '../../bench/places/listing'
import { lookingAtPlaces } from '../../bench/station-bench'
import type { Setup } from '../../instruments/setup'
import { openHome, siteOf } from '../../station/station'
import type { Context } from './context'

/** Asks a coordinator for its places, with no workspace open. Nothing is acquired. */
export async function lookAtPlaces(
  { folder, resources }: Context,
  setup: Setup | null,
  coordinator: string,
): Promise<PlaceListing> {
  const home = await openHome()
  return listPlaces(lookingAtPlaces({ home, resources, site: await siteOf(home, folder) }), setup, coordinator)
}
