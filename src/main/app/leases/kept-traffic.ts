// Reads back the traffic that a lease kept, a page at a time.
import { createReadStream } from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import Papa from 'papaparse'
import { z } from 'zod'
import { BenchError } from '../../../shared/errors'
import { TRAFFIC_DIRECTIONS, TRAFFIC_FILE, type TrafficPage } from '../../../shared/model/lease'
import { shownBytes } from '../../bench/lease/traffic'
import { resolveInside } from '../../system/paths'
import { inWorker } from '../../system/worker'

const PAGE_ROWS = 500

const rowSchema = z.tuple([z.iso.datetime(), z.enum(TRAFFIC_DIRECTIONS), z.string(), z.string()])

export const { readTraffic } = inWorker({
  async readTraffic(root: string, relative: string, skip: number): Promise<TrafficPage> {
    const file = await resolveInside(root, relative)
    if (file === null)
      throw new BenchError('input', `There is no file ${relative}.`, 'Restore it from git or a backup.')
    const link = path.basename(relative).replace(TRAFFIC_FILE, '')
    const page: TrafficPage = { rows: [], more: false }
    const input = createReadStream(file)
    let line = 0
    // A message's line ends are escaped, so each row is one line.
    for await (const text of createInterface({ input, crlfDelay: Infinity })) {
      if (++line <= skip + 1) continue
      page.more = page.rows.length === PAGE_ROWS
      if (page.more) break
      const { data } = rowSchema.safeParse(Papa.parse<string[]>(text, { delimiter: ',' }).data[0])
      const [time, direction, hex, spelled] = data ?? []
      if (!time || !direction) {
        input.destroy()
        throw new BenchError('input', 'This line is no row of traffic.', 'Look at the file itself.', {
          file: relative,
          line,
        })
      }
      const bytes = Buffer.from(String(hex).replaceAll(' ', ''), 'hex')
      const cut = Number(/ and (\d+) more bytes$/.exec(String(spelled))?.[1] ?? 0)
      page.rows.push({ atMs: Date.parse(time), link, direction, text: shownBytes(bytes, bytes.length + cut) })
    }
    input.destroy()
    return page
  },
})
