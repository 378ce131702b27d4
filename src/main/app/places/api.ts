import type { PLACE_CALLS } from '../../../shared/model/places'
import { listPlaces } from '../../bench/places/listing'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { STOPPED } from '../../bench/turn'
import { benchView } from '../status/views'
import { runAtPlaces, SideBySide } from './place-runs'

export const PLACE_HANDLERS: Handlers<keyof typeof PLACE_CALLS, { core: Core; caller: Caller }> = {
  'places.list': ({ core }, { coordinator }) => listPlaces(core.places, core.project.setup, coordinator),
  'places.run': ({ core, caller }, params) => runAtPlaces(core, params, caller),
  'places.stop': async ({ core }, { place }) => {
    const runs = SideBySide.of(core)
    return runs ? runs.stop(place) : core.stop(STOPPED).then(() => benchView(core))
  },
}
