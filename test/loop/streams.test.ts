import { expect, test } from 'vitest'
import { OUTLINE_NOTE } from '../../src/main/workspace/reading/streams'
import { hardwareProject, looping } from './support'

test('the first turn writes the spec, its streams follow in order, and one for the bench holds up no review', async () => {
  const files = { 'answer.txt': '42', 'PROJECT_SPEC.md': `# Spec\n\n${OUTLINE_NOTE}\n\n## Work streams\n\n` }
  const bench = await looping(hardwareProject(files))
  const run = await bench.loop(({ role, iteration, append, replace, claim }) => {
    const streams =
      '- [x] Lay out\n- [ ] Measure on the bench\n- [ ] Parse\n  with a CRC\n- [ ] Log\n- [ ] Handle E042\n- [ ] Plot\n'
    if (role === 'confirm' || iteration === 3) claim()
    else if (iteration === 1) append('PROJECT_SPEC.md', streams)
    else replace('PROJECT_SPEC.md', /\[ \] (?=Parse|Log)/g, '[x] ')
  })
  expect([run.outcome, ...run.iterations.map(({ title }) => title)]).toEqual([
    'awaiting_review',
    'Write PROJECT_SPEC.md',
    'Work stream 3: Parse',
    'Work stream 5',
  ])
  expect(await bench.transcript(1)).toMatch(/still the outline[^]*Then go on with its work streams/)
  expect(await bench.transcript(2)).toMatch(
    /PROJECT_SPEC.md:\d+:[^]*with a CRC[^]*Work stream 4: Log[^]*Work stream 6: Plot/,
  )
  const spec = bench.git('show', 'HEAD:PROJECT_SPEC.md')
  expect([spec.includes('outline'), spec.match(/\[ \].*/g)]).toEqual([false, ['[ ] Measure on the bench']])
  expect([bench.git('status', '--porcelain'), bench.psu.received]).toEqual(['', []])
})
