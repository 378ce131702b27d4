import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { openBackend } from '../../src/main/hosts/backend'
import { call } from '../../src/shared/call'

async function openDemo() {
  const home = await mkdtemp(path.join(tmpdir(), 'benchgate-demo-'))
  vi.stubEnv('BENCHGATE_HOME', home)
  const desk = await openBackend({ installation: { root: ROOT, version: '0' }, start: 'demo' })
  onTestFinished(async () => {
    await desk.close('closed')
    vi.unstubAllEnvs()
    await rm(home, { recursive: true })
  })
  const state = () => call(desk, 'workspace.state', {})
  const { candidate, needs } = await call(desk, 'gate.review', {})
  const approve = () => call(desk, 'gate.approve', { candidate, operator: 'Operator', classes: needs.classes })

  /** Does as a newcomer would: confirms each manual step, and copies the reading that the step before shows. */
  async function walk(procedure: 'validation' | 'rollback') {
    await call(desk, 'run.start', { procedure, attended: true })
    let answered = null
    for (;;) {
      const run = await vi.waitUntil(
        () => state().then(({ run }) => (run.status === 'ended' || (run.prompt && run.prompt.id !== answered)) && run),
        { timeout: 20_000 },
      )
      if (run.status === 'ended') return run
      const shown = run.steps[run.current - 1]?.attempts[0].measurements.at(-1)
      const readings = run.steps[run.current].step.ranges.map(() => String(shown.value))
      await call(desk, 'run.answer', { prompt: (answered = run.prompt.id), answer: { kind: 'done', readings } })
    }
  }
  return { desk, state, approve, walk }
}

test('the demo passes in simulation with nothing marginal, and turns no requirement PASS', async () => {
  const { state, approve, walk } = await openDemo()
  expect((await state()).project.problems).toEqual([])
  await approve()
  const run = await walk('validation')
  expect(run).toMatchObject({ verdict: 'PASS', simulated: true, bench: 'SAFE', recordError: null })
  expect(run.steps.map(({ step }) => step.hazards.length)).toEqual([1, 0, 0, 0, 0])
  const measurements = run.steps.flatMap(({ attempts }) => attempts[0].measurements)
  expect(measurements.filter(({ name }) => name === 'efficiency')).toHaveLength(10)
  expect(run.steps[1].attempts[0].captures).toMatchObject([{ rejected: 0 }])
  expect(measurements.filter(({ origin }) => origin === 'operator')).toMatchObject([{ unit: '°C', verdict: 'PASS' }])
  expect(measurements.filter(({ marginal }) => marginal)).toEqual([])
  const { project } = await state()
  expect(project.requirements.map(({ status }) => status)).toEqual(Array(4).fill('UNTESTED'))
  expect(project.problems).toEqual([])
})

test.each([
  ['rail-out-of-tolerance', 'FAIL'],
  ['board-shorted', 'FAIL'],
  ['meter-overload', 'INCONCLUSIVE'],
  ['meter-silent', 'INCONCLUSIVE'],
  ['late-replies', 'INCONCLUSIVE'],
])('with %s the demo ends %s and safe, and rolls back', async (fault, verdict) => {
  const { desk, approve, walk } = await openDemo()
  await approve()
  await call(desk, 'simulator.fault', { fault, active: true })
  expect(await walk('validation')).toMatchObject({ verdict, bench: 'SAFE' })
  await call(desk, 'simulator.fault', { fault, active: false })
  expect(await walk('rollback')).toMatchObject({ verdict: 'PASS', bench: 'SAFE' })
})
