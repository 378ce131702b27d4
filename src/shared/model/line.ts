import { z } from 'zod'

/** A short text that a person types, such as a name or a serial number. */
export const line = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(200)
  .regex(/^\P{Cc}*$/u, 'must be one line')
