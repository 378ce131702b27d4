import { z } from 'zod'
import { BenchError } from '../../../../shared/errors'
import { normaliseUnit } from '../../../../shared/quantity'
import { type FieldType, parseFieldType } from '../fields'
import { parseTemplate, type Template } from '../template'

export const MAX_CHANNELS = 64

const number = z.string().transform(Number).pipe(z.number('it must be a number'))

export const channelsSchema = z
  .array(
    z.strictObject({
      name: z.string().regex(/^[\p{L}_][\p{L}\d_-]*$/u, 'a name is letters, digits, _ and -'),
      description: z.string().optional(),
      unit: z.string().default('').transform(normaliseUnit),
      key: z.string().min(1).optional(),
      type: z.string().optional(),
      scale: number.default(1),
      offset: number.default(0),
      sim: z.string().optional(),
    }),
  )
  .min(1)
  .max(MAX_CHANNELS)

export interface StreamChannel {
  name: string
  unit: string
  /** Its name in a line of pairs or of JSON. */
  key: string
  scale: number
  offset: number
  sim: string | null
}

export interface BinaryLayout {
  template: Template
  /** One for each channel. */
  fields: { type: FieldType; at: number }[]
}

export interface StreamFormat {
  channels: StreamChannel[]
  /** Null for a stream of text. */
  binary: BinaryLayout | null
}

/** Reads a frame such as `A5 5A {vbat} {current} {sum8}`, where each channel stands for its type's bytes. */
function parseLayout(frame: string, channels: z.infer<typeof channelsSchema>): BinaryLayout {
  const types = new Map(
    channels.map(({ name, type }) => {
      if (type && frame.split(`{${name}}`).length === 2) return [name, parseFieldType(type)]
      throw new BenchError('input', `"${name}" needs a type, and one place in the frame.`, `Put {${name}} in it.`)
    }),
  )
  const blanked = (text: string): Template =>
    parseTemplate(
      text.replace(/\{([^}]*)\}/g, (word, name: string) => (types.has(name) ? ` ??*${types.get(name)?.size} ` : word)),
      null,
    )
  const template = blanked(frame)
  if (template.checksums.length === 0 && template.bytes.every((byte) => byte === null)) {
    throw new BenchError('input', 'Nothing marks where a frame begins.', 'Give it a fixed byte or a checksum.')
  }
  return {
    template,
    fields: [...types].map(([name, type]) => ({
      type,
      at: blanked(frame.slice(0, frame.indexOf(`{${name}}`))).bytes.length,
    })),
  }
}

export function parseStreamFormat(written: z.infer<typeof channelsSchema>, frame: string | undefined): StreamFormat {
  const channels = written.map(({ name, unit, key = name, scale, offset, sim = null }) => ({
    name,
    unit,
    key,
    scale,
    offset,
    sim,
  }))
  const twice = channels.find(
    (one, index) => channels.findIndex(({ name, key }) => name === one.name || key === one.key) < index,
  )
  if (twice) throw new BenchError('input', `There are two channels "${twice.name}".`, 'Rename one.')
  if (!frame && written.some(({ type }) => type))
    throw new BenchError('input', 'A channel has a type, but there is no frame.', 'Add one.')
  return { channels, binary: frame ? parseLayout(frame, written) : null }
}
