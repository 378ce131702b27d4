// `benchgate devices`
import { toFailure } from '../../../shared/errors'
import { describeHolder, describeTags, type PlaceListing } from '../../../shared/model/places'
import { listPlaces } from '../../bench/places/listing'
import { lookingAtPlaces } from '../../bench/station-bench'
import { listAll } from '../../instruments/discovery'
import { parseSetup } from '../../instruments/setup'
import { readSetupText } from '../../instruments/setup-files'
import { openHome, siteOf } from '../../station/station'
import { type Context, EXIT, type ExitCode } from './context'

async function placesOf({ folder, resources }: Context, given: string | undefined): Promise<PlaceListing> {
  // What is plugged in is listed in any folder, and `check` names the faults of bench.yaml.
  const setup = await readSetupText(folder, resources)
    .then(parseSetup)
    .catch(() => null)
  const choice = setup?.labgrid ?? null
  const coordinator = given ?? choice?.coordinator ?? process.env.LG_COORDINATOR
  if (!coordinator) return { coordinator: null, places: [] }
  const home = await openHome()
  return listPlaces(lookingAtPlaces({ home, resources, site: await siteOf(home, folder) }), choice, coordinator)
}

function describePlaces({ coordinator, places }: PlaceListing): string[] {
  if (!coordinator) return []
  const lines = places.map((place) => {
    const resources = place.resources.map(({ name, available }) => (available ? name : `${name} (not available)`))
    const facts = [describeHolder(place), describeTags(place.tags), resources.join(', '), place.comment]
    return `${place.chosen ? '*' : ' '} ${[place.name, ...facts].filter(Boolean).join('  ')}`
  })
  const key = places.some(({ chosen }) => chosen) ? ' (* fits bench.yaml)' : ''
  return ['', `labgrid's places at ${coordinator}${key}:`, ...(lines.length ? lines : ['  None.'])]
}

export async function devices(context: Context, { coordinator }: { coordinator?: string }): Promise<ExitCode> {
  const [{ units, faults }, [listed]] = await Promise.all([
    listAll(),
    Promise.allSettled([placesOf(context, coordinator)]),
  ])
  if (listed.status === 'rejected' && coordinator) throw listed.reason
  const listing = listed.status === 'fulfilled' ? listed.value : { coordinator: null, places: [] }
  const lines = units.map(({ transport, path, label, id, serialNumber, ambiguous }) =>
    [transport, path, id, serialNumber, label, ambiguous && '(has a twin)'].filter(Boolean).join('  '),
  )
  const notes = [...faults, ...(listed.status === 'rejected' ? [toFailure(listed.reason)] : [])].map(
    ({ message, next }) => `${message} ${next}`,
  )
  context.terminal.result({ devices: units, notes, ...listing }, [
    ...(lines.length ? lines : ['Nothing is plugged in.']),
    ...describePlaces(listing),
    ...notes,
  ])
  return EXIT.good
}
