import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { approvedRig, POWER_ON, RAIL } from '../support/rig'

const SIMULATOR = '  dmm: { profile: scpi-meter, simulator: meter }\n'

describe(...needs('a bench with a simulator beside a real device', 'pty'), () => {
  test.each([
    ['is run', true, 'UNTESTED'],
    ['is left alone', false, 'PASS'],
  ])("when a command in a step's prose %s, the run has simulated: %s", async (_, runsIt, status) => {
    const { start, call, answer, prompt, ended, requirement, read } = await approvedRig(
      { steps: [[...POWER_ON, RAIL], 'Run `node driver.cjs`.'], bench: SIMULATOR, files: { 'driver.cjs': '' } },
      { leases: true },
    )
    await start({ attended: true })
    if (runsIt) {
      const { id } = await prompt()
      await call('run.command', { prompt: id, command: 0 })
      await expect.poll(async () => (await prompt()).id, { timeout: 20_000 }).not.toBe(id)
    }
    await answer({ kind: 'done' })
    expect(await ended()).toMatchObject({ verdict: 'PASS', simulated: runsIt })
    expect((await requirement()).status).toBe(status)
    expect(read('records/RECORDS.md').includes('in simulation')).toBe(runsIt)
  })

  test('the real device is not driven after a step that nobody confirmed', async () => {
    const { run, psu } = await approvedRig({
      steps: ['Close the guard.', ['{ measure: dmm.voltage }'], POWER_ON],
      bench: SIMULATOR,
    })
    expect((await run()).ending.detail).toContain('Step 3 drives a device')
    expect(psu.writes()).toEqual([])
  })
})
