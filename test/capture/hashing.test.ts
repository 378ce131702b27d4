import { createHash } from 'node:crypto'
import { truncateSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { goAheadOfHashing, hashContent, hashFile } from '../../src/main/system/content'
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

test('any text is hashed as if each CRLF were an LF', async () => {
  const file = path.join(scratch(), 'text')
  const bytes = fc.array(fc.constantFrom(13, 13, 10, 10, 9, 14, 48, 65, 0x8d, 0xff), { maxLength: 40, size: 'max' })
  const holds = fc.asyncProperty(bytes, async (given) => {
    const text = Buffer.from(given).toString('latin1')
    writeFileSync(file, text, 'latin1')
    const expected = createHash('sha256').update(text.replaceAll('\r\n', '\n'), 'latin1').digest('hex')
    expect(await hashFile(file, text.length)).toBe(expected)
  })
  await fc.assert(holds, { numRuns: 500, seed: 1 })
})
