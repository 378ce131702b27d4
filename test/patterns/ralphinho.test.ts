import { expect, test } from 'vitest'
import { parseGraph } from '../../src/main/loop/patterns/ralphinho/graph'
import { schedule } from '../../src/main/loop/patterns/ralphinho/schedule'

const graph = (...units: string[]) => `units:\n${units.map((unit) => `  - { task: Do it, ${unit} }\n`).join('')}`

test.each([
  [graph('id: a, needs: [b]', 'id: b, needs: [c]', 'id: c, needs: b'), 'cycle: b needs c needs b', 3],
  [graph('id: a, needs: [a]'), 'cycle: a needs a', 2],
  [graph('id: a', 'id: b, needs: [z]'), 'b needs z, which is no unit', 3],
  [graph('id: a', 'id: A'), 'Two units are called A', 3],
  [graph('id: ../a'), 'letters and digits', 2],
  [graph('id: a, size: huge'), 'small', 2],
  ['units: []', 'at least one', 1],
])('a graph that does not hold is refused with its line: %j', (text, cause, line) => {
  expect(() => parseGraph(text)).toThrow(
    expect.objectContaining({ message: expect.stringContaining(cause), source: { file: 'WORK_UNITS.yaml', line } }),
  )
})

test('a unit begins when all that it needs has landed, never more at once than the width, and never behind a failed one', async () => {
  const units = parseGraph(graph('id: last, needs: [a, b]', 'id: a', 'id: b', 'id: bad', 'id: held, needs: bad'))
  const begun = []
  let [running, most] = [0, 0]
  await schedule(units, 2, async (unit) => {
    begun.push(unit.id)
    most = Math.max(most, ++running)
    await new Promise(setImmediate)
    running--
    unit.status = unit.id === 'bad' ? 'failed' : unit.id === 'a' && unit.pass++ === 1 ? 'evicted' : 'landed'
  })
  expect([begun, most]).toEqual([['a', 'b', 'bad', 'a', 'last'], 2])
})
