import { createHash } from 'node:crypto'
import { truncateSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { goAheadOfHashing, hashContent } from '../../src/main/system/content'
import { scratch } from '../support/scratch'

const sleep = vi.hoisted(() => vi.fn(async () => {}))
vi.mock('node:timers/promises', async (actual) => ({ ...(await actual<object>()), setTimeout: sleep }))

test('only the far part of a long hash gives way to a chart, and it ends even if charts never do', async () => {
  const bytes = 66 * 2 ** 20
  const file = path.join(scratch({ 'a.arrows': '' }), 'a.arrows')
  truncateSync(file, bytes)
  const now = vi.spyOn(performance, 'now').mockReturnValue(0)
  onTestFinished(() => now.mockRestore())
  goAheadOfHashing()
  expect(await hashContent(file)).toBe(createHash('sha256').update(Buffer.alloc(bytes)).digest('hex'))
  expect(sleep.mock.calls).toEqual([[100], [100]])
})
