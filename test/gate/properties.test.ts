import { rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { readChain, seal, sealHead } from '../../src/main/ledger/chain'
import { toLines } from '../../src/main/ledger/mirror'
import { Station } from '../../src/main/station/station'
import { benchFile, layOut, open, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { fc } from '../support/seeded'
import { serveSupply } from '../support/supply'

const HOUR_MS = 3_600_000
const SAFE_LIST = ['*IDN?', 'OUTP OFF', 'OUTP?']

const event = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      is: fc.constant('approve'),
      drives: fc.nat(3).map(Boolean),
      maxV: fc.constantFrom(6, 12),
      expires: fc.boolean(),
    }),
  },
  { weight: 4, arbitrary: fc.record({ is: fc.constant('set'), volts: fc.constantFrom(3, 9, 13) }) },
  { weight: 3, arbitrary: fc.constantFrom({ is: 'switch on' }, { is: 'read' }, { is: 'run' }) },
  { weight: 1, arbitrary: fc.constantFrom({ is: 'revoke' }, { is: 'restart' }) },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('clock'), hours: fc.constantFrom(2, -2) }) },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('edit'), version: fc.nat(1) }) },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('replug'), twin: fc.boolean() }) },
)

test('no order of grants, revocations, expiries, clock changes, edits and replugs lets an unapproved byte out', async () => {
  let shiftMs = 0
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const startMs = Date.now()
  const seen = { writes: 0, refusals: 0 }

  const property = fc.asyncProperty(fc.array(event, { minLength: 10, maxLength: 16 }), async (events) => {
    shiftMs = 0
    vi.setSystemTime(startMs)
    const laid = layOut({ files: { 'driver.py': '0' } })
    const port = path.join(scratch(), 'port')
    let unit = { ...laid.psu, twin: false }
    symlinkSync(unit.path, port)
    laid.write({ 'bench.yaml': benchFile(port, '    guardian: false\n') })
    let owner = await open(laid.root, laid.home)
    // The model: what an operator would say has been approved.
    let grant = null
    let version = 0

    for (const each of events) {
      const before = unit.received.length
      const act = {
        approve: async () => {
          await owner.call('panel.release')
          const classes = each.drives ? ['read', 'write', 'actuate'] : ['read']
          const limits = { psu: { voltage: `0 V to ${each.maxV} V` } }
          await owner.approve({ classes, limits, expiresInMs: each.expires ? HOUR_MS : undefined })
          grant = { ...each, version, endsMs: each.expires ? shiftMs + HOUR_MS : Infinity, lapsed: false, pinned: null }
        },
        set: () => owner.call('panel.set', { device: 'psu', operation: 'voltage', value: String(each.volts) }),
        'switch on': () => owner.call('panel.set', { device: 'psu', operation: 'output', value: 'on' }),
        read: () => owner.call('panel.read', { device: 'psu', operation: 'rail' }),
        run: () => owner.call('panel.release').then(() => owner.run()),
        revoke: () => owner.call('gate.revoke').then(() => grant && (grant.lapsed = true)),
        restart: async () => {
          await owner.workspace.close('closed')
          owner = await open(laid.root, laid.home)
        },
        clock: async () => {
          shiftMs += each.hours * HOUR_MS
          vi.setSystemTime(startMs + shiftMs)
          if (!grant || grant.lapsed || shiftMs < grant.endsMs) return
          grant.lapsed = true
          await until(
            async () => (await owner.ledger()).findLast(({ type }) => /^(grant|expiry)$/.test(type)).type === 'expiry',
          )
        },
        edit: () => laid.write({ 'driver.py': String((version = each.version)) }),
        replug: () => {
          unit.close()
          unit = { ...serveSupply(each.twin ? { '*IDN?': 'ACME,PS30,0099999,1.0' } : {}), twin: each.twin }
          rmSync(port)
          symlinkSync(unit.path, port)
        },
      }
      await Promise.resolve(act[each.is]()).catch((error) => {
        expect(['refused', 'device', 'reply', 'busy', 'stopped']).toContain(error.code)
        seen.refusals += Number(error.code === 'refused')
      })
      // A write has no reply, so it may still be on its way through the pty.
      await unit.drained()

      const lines = unit.received.slice(each.is === 'replug' ? 0 : before)
      if (!grant) expect(lines).toEqual([])
      const work = lines.filter((line) => !SAFE_LIST.includes(line))
      if (work.length === 0) continue
      grant.pinned ??= unit.twin
      expect({ each, lapsed: grant.lapsed, version, twin: unit.twin }).toEqual({
        each,
        lapsed: false,
        version: grant.version,
        twin: grant.pinned,
      })
      for (const line of work.filter((text) => !text.endsWith('?'))) {
        expect([line, grant.drives, Number(/^VOLT (.*)/.exec(line)?.[1] ?? 0) <= grant.maxV]).toEqual([
          line,
          true,
          true,
        ])
        seen.writes += 1
      }
    }
    await owner.workspace.close('closed')
    unit.close()
  })
  await fc.assert(property, { numRuns: 12, endOnFailure: true })
  expect([seen.writes > 10, seen.refusals > 10]).toEqual([true, true])
}, 300_000)

test('any changed, dropped, repeated or reordered ledger entry is found', async () => {
  const { key } = await Station.open(scratch())
  const entries = [
    seal({ type: 'genesis', workspace: 'w', publicKey: key.public.encoded }, undefined, new Date(0), key),
  ]
  for (let at = 1; at < 8; at++)
    entries.push(seal({ type: 'refusal', request: `${at}`, reason: 'é' }, entries.at(-1), new Date(at), key))
  const [lines, head] = [toLines(entries).trimEnd().split('\n'), sealHead(entries.at(-1), key)]
  const faultOf = (changed) => readChain(changed.map((line) => `${line}\n`).join(''), head, true).fault
  expect(faultOf(lines)).toBeNull()

  const index = fc.nat(lines.length - 1)
  const tampered = fc.oneof(
    fc.tuple(index, fc.nat(), fc.string({ maxLength: 2 })).map(([at, where, text]) => {
      const column = where % lines[at].length
      return lines.with(at, lines[at].slice(0, column) + text + lines[at].slice(column + 1))
    }),
    fc.subarray(lines),
    fc.shuffledSubarray(lines, { minLength: lines.length }),
    fc.tuple(index, index).map(([from, to]) => lines.toSpliced(to, 0, lines[from])),
  )
  const differs = (changed) => changed.join('\n') !== lines.join('\n')
  fc.assert(
    fc.property(tampered.filter(differs), (changed) => void expect(faultOf(changed)).not.toBeNull()),
    { numRuns: 1500 },
  )
})
