import { expect, onTestFinished, test } from 'vitest'
import { realLabgrid } from '../support/labgrid/real'
import { dial, ME, never, OTHER, placeOf, testClient } from './client'

testClient(realLabgrid)

test('follows what only the real labgrid does: edits, a lost exporter and a cancelled reservation', async () => {
  const lab = await realLabgrid({ b1: { resources: { psu: { service: 5025 } } }, b2: {} })
  onTestFinished(() => lab.close())
  const session = await dial(lab)
  await session.acquire('b1')
  await lab.client(['-p', 'b2', 'delete'])
  await lab.killExporter()
  await expect
    .poll(() => session.places)
    .toMatchObject([{ holder: ME, resources: [{ name: 'psu', available: false }] }])
  await session.release('b1', ME)
  expect(placeOf(session, 'b1').resources).toEqual([])

  const waiting = expect(session.reserve({ board: 'z' }, never)).rejects.toThrow('somebody cancelled it')
  await expect.poll(() => lab.queue()).toHaveLength(1)
  const [, token] = /token: (\S+)/.exec(await lab.client(['reservations']))
  await lab.client(['cancel-reservation', token], OTHER)
  await waiting
})
