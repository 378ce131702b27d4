import { expect, test, vi } from 'vitest'
import { setPhase } from '../../src/main/workspace/edit'
import { CLAIMING, hardwareProject, IN_REVIEW, looping } from './support'

vi.mock(import('../../src/main/workspace/edit'), async (original) => {
  const real = await original()
  return { ...real, setPhase: vi.fn(real.setPhase) }
})

/** Holds the next write of a phase until `act` is over. */
function beforeNextPhase(act: () => Promise<unknown>) {
  const write = vi.mocked(setPhase).getMockImplementation()
  vi.mocked(setPhase).mockImplementationOnce((...args) => act().then(() => write(...args)))
}

test('an approval that comes just before the loop begins to wait is not missed', async () => {
  const bench = await looping(hardwareProject({ 'answer.txt': '42' }))
  beforeNextPhase(() => bench.approve())
  await bench.begin(CLAIMING, {}, { wait: true })
  await bench.tells('The approval does not allow agents')
  expect(await bench.phase()).toBe('HARDWARE_VALIDATION')
})

test('a loop that wakes in the middle of a sign-off reads it whole', async () => {
  const bench = await looping(hardwareProject({ 'STATE.md': IN_REVIEW }))
  await bench.approve()
  await bench.run()
  await bench.begin('false', {}, { wait: true })
  await bench.tells('Sign the project off')
  beforeNextPhase(() => bench.reaches('running'))
  const { candidate } = (await bench.state()).gate
  await bench.call('project.signOff', { candidate, operator: 'Operator', accept: [] })
  expect([(await bench.reaches('ended')).outcome, await bench.phase()]).toEqual(['validated', 'VALIDATED'])
})
