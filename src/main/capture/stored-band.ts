import { z } from 'zod'

/** A channel's limit, as a file holds it. */
export const storedBand = z.object({
  kind: z.literal('band'),
  min: z.number().nullable(),
  max: z.number().nullable(),
  unit: z.string(),
  text: z.string(),
})
