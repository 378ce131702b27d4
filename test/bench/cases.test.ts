import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { MOCK_LINKS } from '../support/mock'
import { readingsOf } from '../support/rig'
import { approvedBench } from './workspace'

const FOLDER = path.join(import.meta.dirname, '../fixtures/instruments')
const folders = readdirSync(FOLDER).filter((name) => !name.includes('.'))

describe.each(folders)('%s', (folder) => {
  const read = (file: string) => readFileSync(path.join(FOLDER, folder, file), 'utf8')
  describe.each(Object.keys(MOCK_LINKS))('over %s', (link) => {
    test.each(JSON.parse(read('expected.json')).cases as Record<string, never>[])('$name', async (each) => {
      const { connection, received } = await MOCK_LINKS[link](JSON.parse(read('mock.json')))
      const entries = Object.entries(each.devices ?? { dev: '' })
      const { run } = await approvedBench({
        devices: Object.fromEntries(
          entries.map(([name, more]) => [name, `{ profile: ./supply.yaml, ${connection}${more} }`]),
        ),
        profile: read(each.profile ?? 'profile.yaml'),
        steps: [each.actions],
      })
      const ended = await run()
      const values = readingsOf(ended).map(({ value }) => value)
      expect(each.verdict).toContain(ended.verdict)
      expect(values).toEqual(each.values ?? values)
      for (const value of each.never ?? []) expect(values).not.toContain(value)
      expect(received).not.toEqual([])
    })
  })
})
