// `benchgate devices`
import { type Failure, toFailure } from '../../../shared/errors'
import { describeHolder, describeTags, type PlaceListing } from '../../../shared/model/places'
import { listAll } from '../../instruments/discovery'
import { parseSetup } from '../../instruments/setup'
import { readSetupText } from '../../instruments/setup-files'
import { type Context, EXIT, type ExitCode } from './context'
import { lookAtPlaces } from './look-at-places'

const NO_PLACES: PlaceListing = { coordinator: null, places: [], misfits: [] }

/** `ok` says whether bench.yaml could run there. A coordinator that only the environment names is not held to that. */
async function placesOf(context: Context, given?: string): Promise<PlaceListing & { ok: boolean; faults: Failure[] }> {
  // What is plugged in is listed in any folder, and `check` names the faults of bench.yaml.
  const setup = await readSetupText(context.folder, context.resources)
    .then(parseSetup)
    .catch(() => null)
  const coordinator = given ?? setup?.labgrid?.coordinator ?? process.env.LG_COORDINATOR
  try {
    const listing = coordinator ? await lookAtPlaces(context, setup, coordinator) : NO_PLACES
    return { ...listing, ok: !listing.misfits.some(({ everywhere }) => everywhere), faults: [] }
  } catch (error) {
    if (given) throw error
    return { ...NO_PLACES, ok: !setup?.labgrid, faults: [toFailure(error)] }
  }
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
  const [{ units, faults }, { ok, faults: unreached, ...listing }] = await Promise.all([
    listAll(),
    placesOf(context, coordinator),
  ])
  const lines = units.map(({ transport, path, label, id, serialNumber, ambiguous }) =>
    [transport, path, id, serialNumber, label, ambiguous && '(has a twin)'].filter(Boolean).join('  '),
  )
  const notes = [...faults, ...unreached, ...listing.misfits].map(({ message, next }) => `${message} ${next}`)
  context.terminal.result({ devices: units, notes, ...listing }, [
    ...(lines.length ? lines : ['Nothing is plugged in.']),
    ...describePlaces(listing),
    ...notes,
  ])
  return ok ? EXIT.good : EXIT.notPassed
}
