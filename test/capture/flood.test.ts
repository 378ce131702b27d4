import { availableParallelism } from 'node:os'
import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { inRoot } from '../../scripts/programs.js'
import { workerIn } from '../../src/main/hosts/host'
import { parseProfile } from '../../src/main/instruments/profile'
import { Flood } from '../../src/main/instruments/protocols/stream/flood'
import { SlotParser, SLOTS } from '../../src/main/instruments/protocols/stream/slots'
import { Stream } from '../../src/main/instruments/protocols/stream/stream'
import { SYSTEM_CLOCK } from '../../src/main/system/clock'
import * as threads from '../../src/main/system/worker'
import { YamlNode } from '../../src/main/system/yaml'
import { BenchError } from '../../src/shared/errors'

const YAML = 'version: 1\nprotocol: stream\nchannels: [{ name: a }, { name: b }]'
const profile = parseProfile(YamlNode.parse(YAML, { file: 'p', line: 1 }), 'p', {})
const numbers = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => from + n)
const lines = (from: number, to: number) => numbers(from, to).map((n) => `${n},-${n}.25\n`)
const chunkOf = (from: number) => Buffer.from(lines(from, from + 1000).join(''))

afterEach(() => vi.restoreAllMocks())

/** A stream whose clock and parsing thread move only when the test moves them. */
function rig() {
  const thread = { parser: null as SlotParser | null, die: () => {}, end: vi.fn() }
  vi.spyOn(threads, 'startThread').mockImplementation((_, slots, gone) => {
    Object.assign(thread, { parser: new SlotParser(slots as never), die: gone })
    return thread.end
  })
  let nowMs = 0
  const timers = new Set<() => void>()
  const after = (_, callback) => (timers.add(callback), () => void timers.delete(callback))
  const stream = new Stream(profile, profile.stream, {
    clock: { nowMs: () => nowMs, dateMs: () => 0, after },
    write: async () => {},
  })
  nowMs = 1000
  const listen = () => {
    const got = { a: [], b: [], rejected: 0 }
    const frames = ({ count, columns }) => {
      got.a.push(...columns[0].subarray(0, count))
      got.b.push(...columns[1].subarray(0, count))
    }
    return { got, flow: stream.flowTo({ frames, rejected: (count) => (got.rejected += count) }, false) }
  }
  const tick = () => {
    nowMs += 1
    for (const callback of [...timers]) if (timers.delete(callback)) callback()
  }
  return { stream, thread, tick, listen, ...listen() }
}

test('every frame comes once and in order, whatever the parsing thread does meanwhile', () => {
  const all = lines(0, 12_000)
  all[3456] += 'watchdog fed\n'
  all[9000] += `${'7'.repeat(100)},\n\n`
  all[5000] = '{"a":5000,"b":-5000.25}\r\n'
  const text = Buffer.from(all.join(''))
  const expected = JSON.stringify({ a: numbers(0, 12_000), b: numbers(0, 12_000).map((n) => -n - 0.25), rejected: 2 })
  const move = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(1, 3, 40, 1000, 8192, 9001, 15_000, 70_000) },
    { weight: 8, arbitrary: fc.constantFrom('claim', 'finish', 'tick') },
  )
  const check = (moves, diesAt) => {
    const { stream, thread, tick, got } = rig()
    let [at, claimed] = [0, undefined]
    for (const [index, each] of moves.entries()) {
      if (index === diesAt) thread.die()
      if (each === 'tick') tick()
      else if (each === 'claim') claimed ??= numbers(0, SLOTS).find((slot) => thread.parser?.claim(slot))
      else if (each !== 'finish') stream.receive(text.subarray(at, (at += each)))
      else if (claimed !== undefined) claimed = void thread.parser.parse(claimed)
    }
    stream.receive(text.subarray(at))
    stream.fail(new BenchError('device', 'It was unplugged.', ''))
    return JSON.stringify(got) === expected
  }
  fc.assert(fc.property(fc.array(move, { minLength: 60, maxLength: 90 }), fc.nat(300), check), { numRuns: 60 })
})

test('a thread that hangs delays a frame by 4 ms at most, and few chunks wait', () => {
  const { stream, tick, got } = rig()
  for (let chunk = 1; chunk <= 20; chunk++) stream.receive(chunkOf(1000 * chunk))
  expect(got.a.length).toBeGreaterThanOrEqual(1000 * (20 - SLOTS))
  expect(got.a.length).toBeLessThan(20_000)
  for (let ms = 0; ms < 4; ms++) tick()
  expect(got.a).toEqual(numbers(1000, 21_000))
})

test('a slow stream is judged as it is read, and starts no thread', () => {
  const { stream, got } = rig()
  stream.receive(Buffer.from('1,2\n'))
  expect(got.a).toEqual([1])
  expect(threads.startThread).not.toHaveBeenCalled()
})

test('what was read before a flow began is not its own, and what was read before a flush is', () => {
  const { stream, listen, got } = rig()
  stream.receive(chunkOf(1000))
  const later = listen()
  stream.receive(chunkOf(2000))
  later.flow.flush()
  expect([got.a, later.got.a]).toEqual([numbers(1000, 3000), numbers(2000, 3000)])
})

test('a frame that cannot be handed on fails the flow, and ends the thread', async () => {
  const { stream, thread, tick } = rig()
  const frames = () => {
    throw new Error('out of memory')
  }
  const { lost } = stream.flowTo({ frames, rejected: () => {} }, false)
  stream.receive(chunkOf(1000))
  for (let ms = 0; ms < 4; ms++) tick()
  await expect(lost).rejects.toThrow('out of memory')
  expect(thread.end).toHaveBeenCalled()
})

test.skipIf(availableParallelism() < 2)('the built thread parses the inner lines of a chunk', async () => {
  threads.setWorkerScript(workerIn(inRoot()))
  // With the clock standing still, the chunk waits for the thread however long that takes.
  const clock = { ...SYSTEM_CLOCK, nowMs: () => 0 }
  let flood: Flood
  const values = await new Promise((resolve, reject) => {
    flood = new Flood(profile.stream.channels, 10, clock, ({ inner }) => resolve([...inner.columns[0]]), reject)
    flood.push({ bytes: chunkOf(1000), arrivedMs: 0 })
  }).finally(() => flood.close())
  expect(values).toEqual(numbers(1001, 2000))
})
