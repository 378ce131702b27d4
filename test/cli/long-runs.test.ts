import { expect, test } from 'vitest'
import { device, layOutBench, ON } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { supplyOnLan } from '../support/lan'
import { until } from '../support/rig'

async function approved(steps) {
  const psu = await supplyOnLan()
  const cli = commandLine(layOutBench({ devices: { psu: device(psu) }, steps }))
  await cli.approve()
  return { psu, cli }
}

test('a long run tells where it is, in `run` and in `status`, and pauses between cycles', async () => {
  const each = '[{ measure: psu.rail, as: rail, expect: 5 V }, { wait: 50 ms }]'
  const { psu, cli } = await approved([[...ON, `{ repeat: 9000, each: ${each} }`]])
  const { output, exited } = cli.start('run')
  await until(() => /Step 1 of 1, cycle \d+ of 9000, about \d+ min left\. Latest: rail 5 V/.test(output.stdout))
  expect((await cli.run('pause')).code).toBe(0)
  await until(() => output.stdout.includes('Paused.'))
  const cycles = psu.received.filter((line) => line === 'MEAS:VOLT?').length
  expect((await cli.run('status', '--json')).json.run).toMatchObject({
    step: 1,
    number: cycles,
    points: 9000,
    pause: 'paused',
    latest: [{ name: 'rail', value: 5, judged: true }],
  })
  psu.quirk = (line) => (line === 'MEAS:VOLT?' ? '4' : undefined)
  await cli.run('continue')
  const { code, stdout } = await exited
  expect([code, psu.output.on]).toEqual([1, false])
  expect(stdout).toContain(`FAIL. rail at cycle ${cycles + 1}: 4 V, FAIL.`)
})

test('a terminal takes n/a, takes no empty reading, and says when nothing was judged', async () => {
  const { cli } = await approved(['Check the fan.', ['{ ask: Room temperature, unit: °C }']])
  const { type, exited, screen } = cli.onTerminal('run')
  await type('Done?', 'n/a no fan\r')
  await type('Room temperature', '\r')
  await type('Room temperature', '21\r')
  expect(await exited).toBe(0)
  expect(screen()).toMatch(/not applicable\. no fan[^]*21 °C, recorded\.[^]*PASS\s+Nothing was judged/)
})
