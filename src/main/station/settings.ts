import path from 'node:path'
import { z } from 'zod'
import { PROCEDURE_KINDS } from '../../shared/model/procedure'
import type { Site } from './station'
import { readStored, VERSION_1, writeStored } from './stored'

const schema = z.object({
  version: VERSION_1,
  /** The sections that the operator pointed each procedure at. */
  sections: z.partialRecord(z.enum(PROCEDURE_KINDS), z.array(z.string())),
  /** Whether a passage is a step, where the operator has said so. */
  decisions: z.record(z.string(), z.boolean()).default({}),
})
export type SiteSettings = z.infer<typeof schema>

const fileOf = (site: Site): string => path.join(site.store, 'settings.json')

export async function readSettings(site: Site): Promise<SiteSettings> {
  return (await readStored(fileOf(site), schema)) ?? { version: 1, sections: {}, decisions: {} }
}

export function writeSettings(site: Site, settings: SiteSettings): Promise<void> {
  return writeStored(fileOf(site), settings)
}
