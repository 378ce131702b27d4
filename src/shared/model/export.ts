import { z } from 'zod'
import { EXPORT_FORMATS } from './choices'

export { EXPORT_FORMATS, USUAL_FORMATS } from './choices'

export type ExportFormat = (typeof EXPORT_FORMATS)[number]

export const PAPERS = ['A4', 'Letter'] as const
export type Paper = (typeof PAPERS)[number]

/** `counted` is what a reviewer wants. A `run` is named by its id or its record's, and so is a recording or an import. */
const exportScope = z.union([
  z.strictObject({ of: z.enum(['counted', 'all']) }),
  z.strictObject({ of: z.enum(['run', 'unit', 'lot']), name: z.string().trim().min(1, 'must not be empty').max(200) }),
])
export type Scope = z.infer<typeof exportScope>

const format = z.enum(EXPORT_FORMATS)

export const EXPORT_CALLS = {
  /** Writes files under outputs/export. With `forCopy`, the station takes them if the workspace cannot be written. */
  'evidence.export': z.strictObject({
    format: z.union([format, z.array(format).min(1)]),
    scope: exportScope.optional(),
    forCopy: z.boolean().optional(),
  }),
  /** The text of an exported file, however long. */
  'evidence.download': z.strictObject({ path: z.string().max(4096), inStation: z.boolean() }),
}

/** Exports the report. The window saves it as a PDF. A browser is given an address that prints it, on its own paper. */
export const PRINT_CALLS = { 'desk.print': z.strictObject({ scope: exportScope, paper: z.enum(PAPERS) }) }

export interface Exported {
  /** The first file's path, or its folder's where there was nothing to write. */
  path: string
  /** `path` counts from the workspace's root, or from its folder in the station. `file` is absolute. */
  files: { format: ExportFormat; path: string; file: string }[]
  inStation: boolean
  /** False when the evidence is not as it was signed. The files say so too. */
  verified: boolean
}

export interface ExportResults {
  'evidence.export': Exported
  'evidence.download': { text: string }
  /** It has neither where the operator cancelled. */
  'desk.print': { saved: string | null; url: string | null; verified: boolean }
}
