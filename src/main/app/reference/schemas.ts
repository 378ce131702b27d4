// What people and agents write, as the zod schemas that Benchgate itself reads it with. The JSON Schemas for editors
// and the agents' reference are both made from these.
import { z } from 'zod'
import { checkKeys, DEVICE_SCHEMAS } from '../../instruments/actions'
import { PLUGGED_KEYS } from '../../instruments/connection'
import * as keys from '../../instruments/connection-keys'
import { identifier, profileSchema } from '../../instruments/profile'
import { benchSchema, deviceSchema } from '../../instruments/setup'
import { loopSchema } from '../../loop/config'
import { labgridResource } from '../../instruments/labgrid/keys'

// The product reads these parts in a second pass, once it knows the device, so its own schemas leave them open.
const { set, do: command, wait, measure } = DEVICE_SCHEMAS
const actions = z.array(z.union([set.strict(), command.strict(), wait.strict(), measure.extend(checkKeys).strict()]))
const lists = { safe: z.union([z.enum(['none', 'manual']), actions]).optional(), finish: actions.optional() }
const device = deviceSchema.extend({
  ...z.object(PLUGGED_KEYS).partial().shape,
  visa: keys.visa.optional(),
  labgrid: labgridResource.optional(),
  simulator: z.string().min(1).optional(),
  external: z.string().optional(),
  also: keys.also.optional(),
  ...lists,
})

export const FILE_SCHEMAS = {
  bench: benchSchema.extend({ devices: z.record(identifier, device).optional() }),
  profile: profileSchema.extend(lists),
  loop: loopSchema,
}
