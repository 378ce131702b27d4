// A reply counts only if it is the answer to that very request.
import { expect, test } from 'vitest'
import { LAN_PROFILE, supplyOnLan } from '../support/lan'
import { readingsOf } from '../support/rig'
import { approvedBench, device, ON } from './workspace'

const isCommand = (line: string) => !line.includes('?')
const NO_READBACK = LAN_PROFILE.replace(' readback: "VOLT?",', '')

/** Sends a surplus line 20 ms after each command. What is asked meanwhile is answered after it. */
function withSurplus(psu, surplus: (line: string) => string, answer: (line: string) => string | undefined) {
  let queue = Promise.resolve()
  psu.quirk = (line, say) => {
    const reply = isCommand(line) ? surplus(line) : (answer(line) ?? 'ACME,PS30,A,1.0')
    queue = queue
      .then(() => isCommand(line) && new Promise((resolve) => setTimeout(resolve, 20)))
      .then(() => say(`${reply}\n`))
    return null
  }
}

test('an unannounced 0 after each command does not read as an output that is off', async () => {
  const psu = await supplyOnLan()
  withSurplus(
    psu,
    () => '0',
    (line) => ({ 'OUTP?': '1' })[line],
  )
  const { run, bench } = await approvedBench({ devices: { psu: device(psu) }, profile: NO_READBACK, steps: [[ON[1]]] })
  expect(await run()).toMatchObject({ bench: 'UNCONFIRMED' })
  expect((await bench()).devices[0].detail).toMatch(/out of step|reads? 1|= 1/)
})

test('a confirmation of 3.3 does not pass a dead rail, and the message names the fix', async () => {
  const psu = await supplyOnLan()
  withSurplus(
    psu,
    (line) => line.split(' ')[1],
    (line) => ({ 'MEAS:VOLT?': '0.001', 'OUTP?': '0' })[line],
  )
  const steps = [['{ set: psu.voltage, to: 3.3 V }', '{ measure: psu.rail, expect: 3.3 V ± 2 % }']]
  const { run } = await approvedBench({ devices: { psu: device(psu) }, profile: NO_READBACK, steps })
  const ended = await run()
  expect(ended.verdict).toBe('INCONCLUSIVE')
  expect(readingsOf(ended).filter(({ verdict }) => verdict === 'PASS')).toEqual([])
  expect(JSON.stringify(ended)).toMatch(/out of step.*ack/)
})

test('a debug number before a reply voids the reading that it was taken for', async () => {
  const psu = await supplyOnLan()
  psu.quirk = (line, say) => (line === 'MEAS:VOLT?' ? void say('5\n') : undefined)
  const steps = [['{ measure: psu.rail, expect: 5 V ± 2 % }']]
  const { run } = await approvedBench({ devices: { psu: device(psu) }, steps })
  expect(readingsOf(await run())).toMatchObject([
    { verdict: 'INCONCLUSIVE', reason: expect.stringContaining('out of step') },
  ])
})

test('with the ack in its profile, the same device works', async () => {
  const psu = await supplyOnLan()
  psu.quirk = (line, say) => void (isCommand(line) && say('0\n'))
  const profile = LAN_PROFILE.replaceAll(' send: ', ' ack: "0", send: ')
  const { run } = await approvedBench({ devices: { psu: device(psu) }, profile })
  expect(await run()).toMatchObject({ verdict: 'PASS', bench: 'SAFE' })
})

test.each([
  ['names its queue', 'errors: "SYST:ERR?"\n', 1],
  ['names its queue', 'errors: "SYST:ERR?"\n', 2],
  ['does not name it', '', 1],
  ['does not name it', '', 2],
  ['does not name it', '', 3],
])('a refused current limit never passes where the profile %s %j, and query %i is missed', async (_, key, missed) => {
  const psu = await supplyOnLan()
  let asked = 0
  psu.quirk = (line) => (line === 'SYST:ERR?' && ++asked === missed ? null : undefined)
  const profile = key + LAN_PROFILE.replace('lines', 'scpi').replace('2 s', '500 ms')
  const steps = [[ON[0], '{ set: psu.current, to: 5 A }', ON[1], '{ measure: psu.rail, expect: 5 V ± 2 % }']]
  const { run } = await approvedBench({ devices: { psu: device(psu) }, profile, steps })
  expect((await run()).verdict).not.toBe('PASS')
  expect([asked >= missed, psu.writes().includes('OUTP ON')]).toEqual([true, false])
})
