import { renameSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { type Bench, benchAt, newProject } from './team'

function moved({ root, home, psu }: Bench) {
  const folder = path.join(scratch(), 'renamed')
  renameSync(root, folder)
  return benchAt(folder, home, psu)
}

describe(...needs('an id is not given twice', 'git'), () => {
  test.each<[string, (bench: Bench) => Bench]>([
    ['on an older branch', (bench) => (bench.commit(), bench.git('checkout', '-qb', 'old', 'HEAD~'), bench)],
    ['after a stash', (bench) => (bench.git('stash', '-u'), bench)],
    ['after a discard and a move', (bench) => (bench.git('reset', '--hard'), bench.git('clean', '-fd'), moved(bench))],
    ['in a second clone', (bench) => bench.clone(bench.home)],
  ])('%s', async (_, leave) => {
    const first = await newProject()
    expect((await first.run()).record).toBe('E001')
    const second = leave(first)
    await second.opened(({ approve }) => approve())
    expect((await second.run()).record).toBe('E002')
    expect(second.ids('records/HUMAN_INPUTS.md')).toEqual(['H002'])
  })
})
