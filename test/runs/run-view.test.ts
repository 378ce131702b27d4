import { expect, test } from 'vitest'
import { runView } from '../../src/main/app/runs/run-view'
import type { Run } from '../../src/shared/model/run'

const readingAt = (n: number) => ({
  name: n % 2 ? 'vout' : 'iout',
  unit: '',
  value: Math.sin(n),
  verdict: n === 777 ? 'FAIL' : 'PASS',
  point: { sweep: 0, at: [n], index: [n] },
})
const runOf = (attempt) => ({ status: 'running', steps: [{ attempts: [attempt] }], shutdown: [] }) as unknown as Run

test('the selection from a long sweep is the same however often it was made on the way', () => {
  const growing = { measurements: [], sweeps: [{}] }
  for (let n = 0; n < 2000; n++) {
    growing.measurements.push(readingAt(n))
    if (n % 137 === 0) runView(runOf(growing))
  }
  const [attempt] = runView(runOf(growing)).steps[0].attempts
  expect(attempt).toEqual(runView(runOf({ ...growing })).steps[0].attempts[0])
  expect(Object.values(attempt.thinned)).toEqual([
    { taken: 1000, failed: 0, missing: 0 },
    { taken: 1000, failed: 1, missing: 0 },
  ])
  expect(attempt.measurements).toContain(growing.measurements[777])
})
