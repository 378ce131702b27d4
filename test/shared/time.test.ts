import { expect, onTestFinished, test, vi } from 'vitest'
import { sleep } from '../../src/main/system/time'

test('a poll that is overdue sets no negative timer', async () => {
  const timers = vi.spyOn(globalThis, 'setTimeout')
  onTestFinished(() => timers.mockRestore())
  await sleep(-3, new AbortController().signal)
  expect(timers).toHaveBeenCalledWith(expect.any(Function), 0)
})
