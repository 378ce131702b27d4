import { rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { FileShelf } from '../../src/main/capture/shelf'
import { Ledger } from '../../src/main/ledger/ledger'
import { channelsOf, contentOf, verdictOf } from '../../src/shared/record-content'
import { demand } from '../support/demand'
import { serveInstrument } from '../support/instrument'
import { approvedRig, benchFile, open, rig, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { serveSupply } from '../support/supply'

const POLL = { device: 'psu', poll: { operations: ['rail', 'current'], every: '20 ms' } }
const POWERED = ['VOLT 5', 'OUTP ON']
const LOGGER =
  'version: 1\nprotocol: stream\ntimeout: 300 ms\nchannels: [{ name: vbat, unit: V }, { name: load, unit: A }]\n'

const monitorOf = async (bench) => (await bench.state()).monitor
const watchOf = async (bench, index = 0) => (await monitorOf(bench)).watches[index]
const viewOf = async (bench, index = 0) =>
  bench.call('series.view', { source: (await watchOf(bench, index)).source, columns: 800 })
const framesAfter = async (bench, more, index = 0) => {
  const { frames } = (await viewOf(bench, index)).info
  await until(async () => (await viewOf(bench, index)).info.frames >= frames + more)
}
const limit = (bench, text, trips, device = 'psu', channel = 'current') =>
  bench.call('monitor.limit', { device, channel, limit: text, trips })

async function watching(layout?) {
  const bench = await approvedRig(layout)
  await bench.call('monitor.watch', POLL)
  await framesAfter(bench, 1)
  return bench
}

async function power(bench) {
  await bench.call('panel.set', { device: 'psu', operation: 'voltage', value: '5' })
  await bench.call('panel.set', { device: 'psu', operation: 'output', value: 'on' })
}

async function recording() {
  const bench = await watching()
  await power(bench)
  await bench.call('monitor.record', { operator: 'Operator' })
  await framesAfter(bench, 3)
  return bench
}

async function recordOf(bench) {
  const { evidence } = await until(async () => {
    const { recording } = await monitorOf(bench)
    return recording.status === 'ended' && recording
  })
  const { file, artifacts } = (await bench.ledger()).find(({ record }) => record === evidence)
  return { text: bench.read(file), files: artifacts.map((artifact) => artifact.path) }
}

test('nothing reaches a device without an approval', async () => {
  const bench = await rig()
  await expect(bench.call('monitor.watch', POLL)).rejects.toMatchObject({ code: 'refused' })
  await expect(bench.call('monitor.record')).rejects.toThrow('Nothing is being watched')
  expect(bench.psu.received).toEqual([])
})

test('what cannot be polled or judged is refused, and the limit stays as it was', async () => {
  const bench = await watching()
  const poll = (operation, every) =>
    bench.call('monitor.watch', { device: 'psu', poll: { operations: [operation], every } })
  await expect(poll('output', '1 s')).rejects.toThrow('cannot be read as a number')
  await expect(poll('rail', '1 ms')).rejects.toThrow('too short')
  await expect(bench.call('monitor.watch', { device: 'psu' })).rejects.toThrow('does not stream')
  await limit(bench, 'at most 500 mA', true)
  for (const text of ['at most 3 V', 'at most 1,500 A', '0.5', 'low'])
    await expect(limit(bench, text, false)).rejects.toMatchObject({ code: 'input' })
  expect((await watchOf(bench)).channels[1]).toMatchObject({ limit: { max: 0.5, unit: 'A' }, trips: true })
})

test('the operator drives the supply while its readings are polled', async () => {
  const bench = await watching()
  await power(bench)
  await until(async () => (await watchOf(bench)).channels[0].latest.value === 3.301)
  expect(bench.psu.writes()).toEqual(POWERED)
  expect((await viewOf(bench)).traces[0].statistics).toMatchObject({ min: 0, max: 3.301 })
})

test('a broken limit stays up until it is cleared, and sends nothing', async () => {
  const bench = await watching()
  await power(bench)
  await limit(bench, 'at most 500 mA', false)
  bench.psu.overrides['MEAS:CURR?'] = () => (delete bench.psu.overrides['MEAS:CURR?'], '0.7')
  await framesAfter(bench, 5)
  expect((await watchOf(bench)).channels[1]).toMatchObject({ latest: { value: 0.2 }, breach: { value: 0.7 } })
  await bench.call('monitor.clear', { device: 'psu', channel: 'current' })
  expect((await watchOf(bench)).channels[1].breach).toBeNull()
  expect(bench.psu.writes()).toEqual(POWERED)
})

test('an overload trips a limit, also one that has only a lower bound', async () => {
  const bench = await watching()
  await power(bench)
  await limit(bench, 'at least 0.1 A', true)
  bench.psu.overrides['MEAS:CURR?'] = '9.9E37'
  await until(async () => (await bench.state()).bench.state === 'SAFE')
  expect(bench.psu.writes()).toEqual([...POWERED, 'OUTP OFF'])
  expect((await watchOf(bench)).channels[1].breach).toMatchObject({ value: null, tripped: true })
})

test('one sample of a stream trips the safe list of another device, and is in the record', async () => {
  demand('pty')
  const logger = serveInstrument(() => {})
  onTestFinished(logger.close)
  const bench = await watching({
    bench: `  logger: { profile: ./logger.yaml, serial: { path: ${logger.path} }, safe: none }\n`,
    files: { 'logger.yaml': LOGGER },
  })
  await bench.call('monitor.watch', { device: 'logger' })
  await until(async () => (await bench.state()).panel.open.includes('logger'))
  await until(async () => (logger.say('3.7,0.01\n'), (await viewOf(bench, 1)).info.frames))
  await power(bench)
  await limit(bench, 'at most 1 A', true, 'logger', 'load')
  await bench.call('monitor.record')
  logger.say(`${'3.7,0.01\n'.repeat(100)}boot\n3.7,2\n${'3.7,0.01\n'.repeat(100)}`)

  const { text, files } = await recordOf(bench)
  await until(async () => (await bench.state()).bench.state === 'SAFE')
  expect(bench.psu.writes()).toEqual([...POWERED, 'OUTP OFF'])
  expect(logger.received).toEqual([])
  expect(text).toContain('logger.load read 2 A, and tripped its limit of at most 1 A.')
  expect(text).toContain('rejected 1,')
  expect(text).toMatch(/logger\.load .* 0\.01 \| 2 \|.*OUTSIDE/)
  expect(bench.read(files.find((file) => file.endsWith('logger.csv')))).toContain(',3.7,2\n')
})

test.each([
  ['tightened', 'at most 1 A', 'at most 100 mA', ['each sample inside', 'OUTSIDE the limit']],
  ['set', '', 'at most 100 mA', ['not judged', 'OUTSIDE the limit']],
  ['taken away after a breach', 'at most 100 mA', '', ['OUTSIDE the limit', 'not judged']],
])('a limit that is %s while recording is in the record, with its breach', async (_, first, then, found) => {
  const bench = await watching({ replies: { 'MEAS:CURR?': '0.2' } })
  await limit(bench, first, false)
  await bench.call('monitor.record')
  await framesAfter(bench, 3)
  await limit(bench, then, false)
  await framesAfter(bench, 3)
  await bench.call('monitor.finish')
  const content = contentOf((await recordOf(bench)).text)
  const [rail, ...current] = channelsOf(content)
  expect(current.map((span) => [span.limit ?? '', span.found])).toEqual([
    [first, found[0]],
    [then, found[1]],
  ])
  expect(current[0].samples + current[1].samples).toBe(rail.samples)
  expect(content.fields.Result).toContain(`psu.current was changed from "${first || 'none'}" to "${then || 'none'}".`)
  expect(content.fields.Result).toMatch(/^FAIL\. .*psu.current read 0.2 A, outside its limit of at most 100 mA\./)
  expect(verdictOf(content)).toBe('FAIL')
})

test('an overload breaks a limit in the record, as it does on the screen, and every export says so', async () => {
  const bench = await watching({ bench: '    calibration: { due: 2020-01-01 }\n' })
  await limit(bench, 'at most 1 A', false)
  await bench.call('monitor.record', { operator: 'A_*B*' })
  await framesAfter(bench, 2)
  bench.psu.overrides['MEAS:CURR?'] = () => (delete bench.psu.overrides['MEAS:CURR?'], '9.9E37')
  await until(async () => (await watchOf(bench)).channels[1].breach)
  await bench.call('monitor.finish')
  await recordOf(bench)
  const { files } = await bench.call('evidence.export', { format: ['html', 'csv', 'junit', 'openhtf'] })
  const [html, csv, junit, json] = files.map((file) => bench.read(file.path))
  expect(html).toMatch(
    /Failures and unfinished work.*read an overload[^]*by A_\*B\* of[^]*OUTSIDE the limit; 1 missing/,
  )
  for (const text of [html, json]) expect(text).toContain('OVERDUE since 2020-01-01')
  const terms = { candidate: (await bench.state()).gate.candidate, operator: 'O' }
  expect((await bench.call('project.previewSignOff', terms)).limitations.join()).toContain('E001 failed')
  expect(csv).toMatch(/psu.current,0.2,A,,1,at most 1 A,FAIL,false,recording,.*OUTSIDE the limit/)
  expect(junit).toMatch(/name="E001 A recording of psu">\s*<failure[^]*psu.current \| A \|/)
  expect(JSON.parse(json)).toMatchObject({ outcome: 'FAIL', phases: [{ outcome: 'SKIP' }, { outcome: 'FAIL' }] })
})

test('an unplugged device turns stale and leaves a gap, and is watched again when it returns', async () => {
  const bench = await rig()
  const port = path.join(scratch(), 'port')
  symlinkSync(bench.psu.path, port)
  bench.write({ 'bench.yaml': benchFile(port) })
  await bench.approve()
  await bench.call('monitor.watch', POLL)
  await framesAfter(bench, 3)
  rmSync(port)
  bench.psu.close()
  await until(async () => (await watchOf(bench)).channels[1].stale)
  expect(await watchOf(bench)).toMatchObject({ ended: null, trouble: expect.stringContaining('psu') })

  const back = serveSupply({ 'MEAS:CURR?': '0.3' })
  symlinkSync(back.path, port)
  await framesAfter(bench, 3)
  expect(back.received[0]).toBe('*IDN?')
  expect((await watchOf(bench)).channels[1]).toMatchObject({ stale: false, latest: { value: 0.3 } })
  const { info, traces } = await viewOf(bench)
  expect(info.gaps).toBeGreaterThan(0)
  expect([...new Set(traces[1].value)]).toEqual([0.2, null, 0.3])
})

test('a watch gives way to a run, and a recording does not', async () => {
  const bench = await watching()
  await bench.call('monitor.record')
  await framesAfter(bench, 2)
  await expect(bench.start()).rejects.toThrow('A recording is under way')
  await bench.call('monitor.finish')
  const { text, files } = await recordOf(bench)
  expect(text).toContain('The operator ended it.')
  expect(files.map((file) => path.basename(file))).toEqual(['psu.arrows', 'psu.summary', 'psu.csv'])

  expect((await bench.run()).verdict).toBe('PASS')
  expect(bench.psu.received.slice(bench.psu.received.indexOf('VOLT 5'))).not.toContain('MEAS:CURR?')
  expect(await watchOf(bench)).toMatchObject({ ended: expect.any(String), channels: [{ stale: true }, {}] })
})

test.each([
  ['bench.stop', {}, 'pressed Stop'],
  ['gate.revoke', {}, 'revoked'],
  ['bench.leave', { cause: 'closed' }, 'was closed'],
])('%s makes the bench safe, ends the polling and writes the record', async (method, params, cause) => {
  const bench = await recording()
  await bench.call(method, params)
  expect((await monitorOf(bench)).recording.status).toBe('ended')
  expect((await recordOf(bench)).text).toContain(cause)
  await bench.psu.drained()
  // An ending that cuts a query short is followed by the identity query, which brings both sides into step.
  expect(bench.psu.received.filter((line) => line !== '*IDN?').slice(-2)).toEqual(['OUTP OFF', 'OUTP?'])
  expect((await bench.call('ledger.verify')).problems).toEqual([])
})

test('a full disk ends the recording and keeps what was written, while the limits are still judged', async () => {
  const bench = await recording()
  const append = vi.spyOn(FileShelf.prototype, 'append')
  onTestFinished(() => append.mockRestore())
  // The first write may be the header alone.
  await until(() => append.mock.settledResults[1]?.type === 'fulfilled')
  append.mockRejectedValue(new Error('no space left on the disk'))
  const { text, files } = await recordOf(bench)
  expect(text).toContain('no space left')
  expect(bench.read(files[2])).toContain(',3.301,0.2\n')
  expect(await monitorOf(bench)).toMatchObject({
    recording: { unasked: expect.stringContaining('no space left') },
    watches: [{ ended: null }],
  })
})

test('a record that could not be written is written once, when the workspace is next opened', async () => {
  const bench = await recording()
  const refusing = vi.spyOn(Ledger.prototype, 'append').mockRejectedValueOnce(new Error('no space left'))
  await bench.call('monitor.finish')
  refusing.mockRestore()
  expect((await monitorOf(bench)).recording).toMatchObject({ evidence: null, failure: {} })
  await bench.workspace.close('closed')
  await (await open(bench.root, bench.home)).workspace.close('closed')
  const signed = (await (await open(bench.root, bench.home)).ledger()).filter(({ type }) => type === 'evidence')
  expect(signed.map(({ artifacts }) => artifacts.length)).toEqual([3])
})
