import { expect, test } from 'vitest'
import { readChain, seal, sealHead } from '../../src/main/ledger/chain'
import { toLines } from '../../src/main/ledger/entries'
import { Station } from '../../src/main/station/station'
import { scratch } from '../support/scratch'
import { fc } from '../support/seeded'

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
