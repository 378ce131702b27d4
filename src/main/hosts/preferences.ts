import path from 'node:path'
import { z } from 'zod'
import { stationHome } from '../station/home'
import { readStored, VERSION_1, writeStored } from '../station/stored'
import type { PreferenceStore } from './host'

const schema = z.object({
  version: VERSION_1,
  theme: z.enum(['system', 'light', 'dark']),
  operator: z.string(),
  recent: z.array(z.string()),
})

/** The preferences of a console with no window of its own. */
export function stationPreferences(): PreferenceStore {
  const file = path.join(stationHome(), 'preferences.json')
  return {
    read: async () => (await readStored(file, schema)) ?? { theme: 'system', operator: '', recent: [] },
    write: (preferences) => writeStored(file, { ...preferences, version: 1 }),
  }
}
