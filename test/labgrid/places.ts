// What must hold of labgrid's places, on the fake coordinator and on the real one.
import { describe, expect, test } from 'vitest'
import { HOLD, ON, RAIL } from '../bench/workspace'
import { script } from '../gated/support'
import { open, until } from '../support/rig'
import { approvedLab, BOTH_ON, OTHER, type StartLab } from './lab-bench'

const WAIT_FOR_IT = '{ measure: psu.temperature, expect: at most 10 °C, within: 10 min }'
const letGo = (unit) => void (unit.quirk = (line) => (line === 'TEMP?' ? '5' : undefined))
const ignoreOff = (unit) => void (unit.quirk = (line) => (line === 'OUTP OFF' ? null : undefined))
const changes = (lab) => lab.log.map((line) => line.split(' ').slice(0, 2).join(' '))
const holders = (lab, ...places) => expect.poll(() => places.map((place) => lab.holderOf(place)))
const OURS = expect.stringContaining('+benchgate-')

export function testPlaces(startLab: StartLab) {
  describe('one place', () => {
    test('is chosen by its tags, acquired only under an approval, and released once it is safe', async () => {
      const { lab, units, run, call, ledger, read, bench } = await approvedLab(startLab, {
        steps: [[...BOTH_ON, RAIL]],
      })
      await lab.take('b1', OTHER)
      expect((await call('places.list')).places).toMatchObject([
        { name: 'b1', holder: OTHER, chosen: true, ours: false },
        { name: 'b2', holder: null, chosen: true, resources: [{ name: 'aux' }, { name: 'psu' }] },
        { name: 'z1', chosen: false },
      ])
      expect(await run()).toMatchObject({ verdict: 'PASS', place: 'b2', bench: 'SAFE' })
      for (const unit of [units.b2.psu, units.b2.aux]) expect(unit.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
      expect([units.b1.psu.received, units.b1.aux.received]).toEqual([[], []])
      await holders(lab, 'b1', 'b2').toEqual([OTHER, null])
      const told = (await ledger()).flatMap(({ type, change, device, state }) =>
        type === 'place' ? change : type === 'bench' ? `${device} ${state}` : [],
      )
      expect(told).toEqual(['acquired', 'psu@b2 SAFE', 'aux@b2 SAFE', 'released'])
      expect(read('records/RECORDS.md')).toContain('labgrid place b2')
      expect(await bench()).toMatchObject({
        state: 'SAFE',
        places: [],
        devices: [{ name: 'psu@b2' }, { name: 'aux@b2' }],
      })

      await expect(run({ place: 'z1' })).rejects.toThrow('covers any place tagged board=dcdc, and z1 is not that')
      await expect(run({ place: 'b9' })).rejects.toThrow('has no place "b9"')
      await call('gate.revoke')
      await expect(run()).rejects.toThrow('revoked')
      await expect.poll(() => changes(lab)).toEqual(['acquire b1', 'acquire b2', 'release b2'])
    })

    test('is waited for in the queue, which Stop leaves, and which a click does not join', async () => {
      const { lab, units, start, ended, call, bench } = await approvedLab(startLab, { choice: 'place: b1' })
      await lab.take('b1', OTHER)
      await expect(call('panel.read', { device: 'psu' })).rejects.toThrow(`b1 is held by ${OTHER}`)
      const stopped = expect(start()).rejects.toMatchObject({ code: 'stopped' })
      await expect.poll(() => lab.queue()).toHaveLength(1)
      expect((await bench()).places).toMatchObject([{ state: 'waiting', detail: expect.stringContaining(OTHER) }])
      await expect(start()).rejects.toMatchObject({ code: 'busy' })
      await call('bench.stop')
      await stopped
      await expect.poll(() => lab.queue()).toHaveLength(0)

      const started = start()
      await expect.poll(() => lab.queue()).toHaveLength(1)
      expect(units.b1.psu.received).toEqual([])
      await lab.kick('b1')
      await started
      expect(await ended()).toMatchObject({ verdict: 'PASS', place: 'b1' })
      expect((await call('places.list')).places[0]).toMatchObject({ holder: null, reserved: false })
    })

    test('is kept while a unit is UNCONFIRMED, says why, and goes when Stop or a person clears it', async () => {
      const { lab, units, run, call, bench, workspace, root, home } = await approvedLab(startLab)
      ignoreOff(units.b1.psu)
      expect((await run()).bench).toBe('UNCONFIRMED')
      await call('bench.confirm', { operator: 'A', devices: ['psu@b1'] })
      await holders(lab, 'b1').toEqual([null])

      await run()
      expect(await bench()).toMatchObject({ state: 'UNCONFIRMED' })
      await workspace.close('closed')
      await holders(lab, 'b1').toEqual([OURS])
      const next = await open(root, home)
      expect((await next.state()).bench).toMatchObject({
        places: [{ name: 'b1', state: 'kept', detail: expect.stringContaining('because psu@b1 is UNCONFIRMED') }],
        devices: expect.arrayContaining([
          expect.objectContaining({ detail: expect.stringContaining('Switch psu@b1 off') }),
        ]),
      })
      units.b1.psu.quirk = () => undefined
      expect(await next.call('bench.stop')).toMatchObject({ state: 'SAFE', places: [] })
      await holders(lab, 'b1').toEqual([null])
    })

    test('holds each place to its own unit, and rolls back where the validation ran', async () => {
      const rollback = '\n## Rollback\n\n1. Lower it.\n\n   ```bench\n   - { set: psu.voltage, to: 1 V }\n   ```\n'
      const { units, run, approve, write, read } = await approvedLab(startLab)
      write({ 'outputs/REPORT.md': read('outputs/REPORT.md') + rollback })
      await approve()
      expect((await run({ place: 'b1' })).verdict).toBe('PASS')
      expect((await run({ place: 'b2' })).verdict).toBe('PASS')
      expect(await run({ procedure: 'rollback' })).toMatchObject({ verdict: 'PASS', place: 'b2' })
      expect([units.b1.psu.output.volts, units.b2.psu.output.volts]).toEqual([5, 1])
      units.b1.psu.quirk = (line) => (line === '*IDN?' ? 'ACME,PS30,b2,1.0' : undefined)
      units.b1.psu.received.length = 0
      const refused = await run({ place: 'b1' })
      expect([refused.ending.cause, refused.devices[0].state]).toEqual(['refused', 'IDLE'])
      expect(refused.devices[0].detail).toContain('Another unit is connected now')
      expect(units.b1.psu.writes()).toEqual([])
    })

    test('is held for work by hand until Release, and for a gated command', async () => {
      const { lab, units, call, state } = await approvedLab(startLab, {}, { gated: true })
      await call('panel.set', { device: 'psu', operation: 'voltage', value: '3 V' })
      await call('panel.set', { device: 'aux', operation: 'output', value: 'on' })
      await holders(lab, 'b1', 'b2').toEqual([OURS, null])
      await call('panel.release')
      expect(units.b1.aux.writes()).toEqual(['OUTP ON', 'OUTP OFF'])
      const { id } = await call('lease.open', { devices: ['psu'], gated: true, place: 'b2' })
      const links = JSON.parse((await state()).lease.variables.BENCHGATE_LINKS)
      // A script that names b1's supply is brought to b2's.
      expect(links[0].lan.map(({ port }) => port)).toEqual([units.b1.psu.port, units.b2.psu.port])
      await holders(lab, 'b1', 'b2').toEqual([null, OURS])
      await call('lease.release', { lease: id })
      await holders(lab, 'b2').toEqual([null])
    })

    test('that bench.yaml names gets only safe lists from a shutdown that was asked for elsewhere', async () => {
      const shutdown = [['{ set: psu.voltage, to: 1 V }']]
      const { units, run } = await approvedLab(startLab, { choice: 'place: b1', shutdown })
      ignoreOff(units.b1.psu)
      await run()
      units.b1.psu.received.length = 0
      const ended = await run({ procedure: 'shutdown', place: 'b2' })
      expect(JSON.stringify(ended.steps)).toContain('No labgrid place was acquired for this.')
      expect([ended.verdict, units.b1.psu.writes(), units.b2.psu.received]).toEqual(['INCONCLUSIVE', ['OUTP OFF'], []])
    })

    test('is neither taken nor waited for by a lease that would be refused', async () => {
      const { lab, call, ledger } = await approvedLab(startLab)
      await lab.take('b1', OTHER)
      const lease = (params) => expect(call('lease.open', { devices: ['psu'], ...params })).rejects
      await lease({ place: 'b1' }).toThrow("does not let the project's own commands run")
      await lease({ gated: true }).toThrow('does not let gated commands run')
      await lease({ devices: ['pus'] }).toMatchObject({ code: 'input' })
      expect([changes(lab), await lab.queue()]).toEqual([['acquire b1'], []])
      expect((await ledger()).filter(({ type }) => type === 'refusal')).toHaveLength(2)
    })

    test('that is lost under a gated command ends it, and what it has reported is no PASS', async () => {
      const body = `say('OUTP ON')
const result = { name: 'temperature', value: Number(await ask('TEMP?')), unit: '°C', expect: 'at most 60 °C' }
fs.appendFileSync(process.env.BENCHGATE_RESULTS, JSON.stringify(result) + '\\n')
await hang()`
      const { lab, units, call, state, read } = await approvedLab(
        startLab,
        { files: { 'driver.mjs': script(body) } },
        { gated: true },
      )
      await call('lease.open', { devices: ['psu'], gated: true, command: `"${process.execPath}" driver.mjs` })
      await until(async () => (await state()).lease.results?.verdict === 'PASS')
      await lab.kick('b1')
      await until(async () => (await state()).lease.status === 'ended')
      expect((await state()).lease.results).toMatchObject({
        verdict: 'INCONCLUSIVE',
        shortfalls: [expect.stringContaining('The place b1 was lost')],
      })
      expect(read('records/RECORDS.md')).toContain('The place b1 was lost')
      expect(units.b1.psu.writes()).toEqual(['OUTP ON', 'OUTP OFF'])
    })

    test('that somebody releases ends the run with the safe lists, on its serial port too', async () => {
      const { lab, on, start, ended, powered } = await approvedLab(startLab, { steps: [[...BOTH_ON, HOLD]] })
      await start()
      await powered('b1')
      await lab.kick('b1')
      const run = await ended()
      expect(run).toMatchObject({ verdict: 'INCONCLUSIVE', bench: 'SAFE' })
      expect(run.ending.detail).toContain('The place b1 was lost. Somebody else released it.')
      expect(on('b1')).toEqual([false, false])
      await holders(lab, 'b1').toEqual([null])
    })

    test("that has become another's gets no later safe list", async () => {
      const { lab, units, run, call } = await approvedLab(startLab)
      ignoreOff(units.b1.psu)
      await run()
      await lab.kick('b1')
      await lab.take('b1', OTHER)
      await until(async () =>
        (await call('bench.stop')).devices.some(({ detail }) => detail.includes(`${OTHER} now holds`)),
      )
      units.b1.psu.received.length = 0
      expect((await call('bench.stop')).state).toBe('UNCONFIRMED')
      expect([units.b1.psu.received, lab.holderOf('b1')]).toEqual([[], OTHER])
    })

    test('whose coordinator dies ends the run, and what cannot be reached is UNCONFIRMED', async () => {
      const { lab, on, start, ended, powered, call } = await approvedLab(startLab, { steps: [[...BOTH_ON, HOLD]] })
      await start()
      await powered('b1')
      await lab.stop()
      const run = await ended()
      expect([run.verdict, run.devices.map(({ state }) => state)]).toEqual(['INCONCLUSIVE', ['SAFE', 'UNCONFIRMED']])
      expect(on('b1')).toEqual([false, true])
      await lab.start()
      expect(await call('bench.stop')).toMatchObject({ state: 'SAFE', places: [] })
      expect(on('b1')).toEqual([false, false])
    })
  })

  describe('several places', () => {
    test('run at once, each with its own verdict, state and record, and end in one lot', async () => {
      const steps = [[...BOTH_ON, WAIT_FOR_IT, RAIL]]
      const { lab, units, call, allEnded, powered, read, requirement, bench } = await approvedLab(startLab, {
        count: 3,
        steps,
      })
      await call('places.run', { places: 'all', lot: 'L1' })
      await powered('b1', 'b2', 'b3')
      await expect(call('panel.read', { device: 'psu' })).rejects.toMatchObject({ code: 'busy' })
      letGo(units.b1.psu)
      units.b2.psu.quirk = (line) => ({ 'TEMP?': '5', 'MEAS:VOLT?': '1' })[line]
      letGo(units.b3.psu)
      ignoreOff(units.b3.aux)
      expect(await allEnded()).toMatchObject([
        { place: 'b1', serial: 'b1', verdict: 'PASS', bench: 'SAFE' },
        { place: 'b2', verdict: 'FAIL', bench: 'SAFE' },
        { place: 'b3', bench: 'UNCONFIRMED' },
      ])
      await holders(lab, 'b1', 'b2', 'b3').toEqual([null, null, OURS])
      expect((await bench()).state).toBe('UNCONFIRMED')
      expect((await call('lots.read', { lot: 'L1', simulated: false })).units).toHaveLength(3)
      expect((await requirement()).status).toBe('FAIL')
      expect(read('records/RECORDS.md').match(/labgrid place b\d/g)).toHaveLength(3)
      expect(read('STATE.md')).toContain('**In-flight action:** none.')
      expect(await call('ledger.verify')).toMatchObject({ ok: true })
    })

    test('each have a Stop and trips of their own, and the plain Stop ends all, the one that waits too', async () => {
      const trips = '{ watch: psu.temperature, expect: at most 60 °C, every: 100 ms, max_gap: 1 min }'
      const { lab, units, on, call, places, allEnded, powered } = await approvedLab(startLab, {
        count: 5,
        trips,
        steps: [[...BOTH_ON, HOLD]],
      })
      await lab.take('b5', OTHER)
      await call('places.run', { places: 5 })
      await powered('b1', 'b2', 'b3', 'b4')
      await expect(call('places.stop', { place: 'b7' })).rejects.toThrow('Nothing was stopped')
      expect(await call('places.stop', { place: 'b1' })).toMatchObject({ state: 'SAFE' })
      units.b2.psu.quirk = (line) => (line === 'TEMP?' ? '90' : undefined)
      await until(async () => (await places()).runs[1].status === 'ended')
      expect(['b1', 'b2', 'b3', 'b4'].map((name) => on(name).join())).toEqual([
        'false,false',
        'false,false',
        'true,true',
        'true,true',
      ])
      expect((await call('bench.stop')).state).toBe('SAFE')
      expect(['b3', 'b4'].flatMap(on)).toEqual([false, false, false, false])
      expect((await allEnded()).map(({ status, detail }) => `${status}: ${detail}`)).toEqual([
        'ended: The operator pressed Stop for b1.',
        expect.stringMatching(/^ended: At b2: .*90/),
        'ended: The operator pressed Stop.',
        'ended: The operator pressed Stop.',
        expect.stringMatching(/^not run: The operator pressed Stop/),
      ])
      await holders(lab, 'b1', 'b2', 'b3', 'b4', 'b5').toEqual([null, null, null, null, OTHER])
      await expect.poll(() => lab.queue()).toEqual([])
    })

    test('lose only the place that is taken away', async () => {
      const { lab, units, on, call, places, allEnded, powered } = await approvedLab(startLab, {
        steps: [[...BOTH_ON, WAIT_FOR_IT]],
      })
      await call('places.run', {
        places: [
          { name: 'b1', serial: 'SN1' },
          { name: 'b2', serial: 'SN2' },
        ],
      })
      await powered('b1', 'b2')
      await lab.kick('b1')
      await until(async () => (await places()).runs[0].status === 'ended')
      expect([...on('b1'), ...on('b2')]).toEqual([false, false, true, true])
      letGo(units.b2.psu)
      expect(await allEnded()).toMatchObject([
        { serial: 'SN1', bench: 'SAFE' },
        { serial: 'SN2', verdict: 'PASS' },
      ])
      expect((await places()).runs[0].verdict).not.toBe('PASS')
    })

    test('are refused as a whole before any is acquired', async () => {
      const { lab, call, approve, write, read } = await approvedLab(startLab, { steps: [ON] }, { uses: 1 })
      const refused = (places, message) => expect(call('places.run', { places })).rejects.toThrow(message)
      await refused('all', 'has 1 of its runs left, and this takes 2')
      await approve()
      await refused(3, 'only these places: b1, b2')
      await refused([{ name: 'b1' }, { name: 'z1' }], 'z1 is not that')
      await refused([{ name: 'b1' }, { name: 'b1' }], 'b1 is given twice')
      await refused(
        [
          { name: 'b1', serial: 'A' },
          { name: 'b2', serial: 'A' },
        ],
        'A is given twice',
      )
      write({ 'bench.yaml': read('bench.yaml').replace('labgrid: aux', 'labgrid: aux, under_test: true') })
      await approve()
      await refused('all', 'needs its serial number')
      write({ 'bench.yaml': read('bench.yaml').replace('labgrid: aux, under_test: true', 'tcp: "127.0.0.1:9"') })
      await approve()
      await refused('all', 'Several places cannot share aux')
      expect(lab.log).toEqual([])
    })
  })
}
