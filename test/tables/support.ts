import { readSamples } from '../../src/main/capture/table/read'
import { openTable } from '../../src/main/capture/table/table'

export function bytesOf(text: string | Buffer) {
  const buffer = Buffer.from(text)
  return { size: buffer.length, read: async (start, end) => buffer.subarray(start, end) }
}

/** As an import reads it. */
export const read = async (text: string | Buffer, options = {}) =>
  (await readSamples('log.csv', bytesOf(text), options)).reading

/** As a file that is only charted opens. */
export async function opened(text: string | Buffer, options = {}) {
  const table = await openTable('log.csv', bytesOf(text), options)
  const info = table.info()
  const { traces } = await table.view(info.from, info.to, 8000)
  const channels = info.channels.map(({ name, unit }, at) => [name, unit, traces[at].value])
  return { ...info, table, traces, channels, time: traces[0].time }
}

/** As an import charts. */
export async function chart(text: string | Buffer, options = {}) {
  const { format } = await read(text, options)
  return { format, ...(await opened(text, options)) }
}

/** The line that is asked about, and the answers offered. */
export const asked = (text, options = {}) =>
  read(text, options).then(
    () => 'nothing',
    ({ message, choices = [] }) =>
      [/Line \d+/.exec(message)?.[0], ...choices.map(({ option, value }) => `${option} ${value}`)].join(', '),
  )
