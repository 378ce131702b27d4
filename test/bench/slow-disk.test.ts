import { setTimeout as delay } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { StationStore } from '../../src/main/bench/outputs/station-store'
import { supplyOnLan } from '../support/lan'
import { until } from '../support/rig'
import { approvedBench, device } from './workspace'

test('a record of LIVE that is read before its write has settled is not taken for a crash', async () => {
  const psu = await supplyOnLan()
  const shutdown = [['{ set: psu.output, to: off }']]
  const { start, ended, state } = await approvedBench({ devices: { psu: device(psu) }, shutdown })
  const { write } = StationStore.prototype
  const slow = vi.spyOn(StationStore.prototype, 'write').mockImplementation(async function (...args) {
    const written = await write.apply(this, args)
    await delay(600)
    return written
  })
  onTestFinished(() => slow.mockRestore())
  await start({ procedure: 'shutdown' })
  const seen = new Set()
  await until(async () => {
    const { bench, run } = await state()
    seen.add(bench.state)
    return run.status === 'ended'
  })
  expect([(await ended()).bench, seen.has('UNKNOWN')]).toEqual(['SAFE', false])
})
