import { BenchError } from '../../../shared/errors'
import type { Route } from '../transports/link'
import { parseWhole } from './fields'

const KEYS = {
  report: ['report'],
  feature: ['feature', 'read'],
  control: ['control', 'recipient', 'request', 'value', 'index', 'read'],
  lines: ['dtr', 'rts'],
}
const MAX_READ_BYTES = 4096

function oneOf<Word extends string>(key: string, text: string, words: readonly Word[]): Word {
  const word = words.find((each) => each === text.toLowerCase())
  if (word) return word
  throw new BenchError('input', `"${text}" is not right for ${key}.`, `Use ${words.join(' or ')}.`)
}

/** Reads what stands in the brackets of `[feature=3 read=8]`. It is wire text, so the approval and the ledger show it. */
export function parseRoute(text: string): Route {
  const pairs = text.split(/\s+/).map((pair) => /^(\w+)=(\S+)$/.exec(pair)?.slice(1) ?? [])
  const given = new Map(pairs.map(([key = '', value = '']) => [key, value]))
  const kind = (['report', 'feature', 'control'] as const).find((key) => given.has(key)) ?? 'lines'
  if (given.size < pairs.length || [...given.keys()].some((key) => !KEYS[kind].includes(key))) {
    const next = 'Write it like [report=1], [feature=3 read=8], [control=vendor request=1 read=2] or [dtr=on].'
    throw new BenchError('input', `[${text}] is not a route.`, next)
  }
  const number = (key: string, max: number, usual: string = ''): number =>
    parseWhole(given.get(key) ?? usual, key, 0, max)
  switch (kind) {
    case 'report':
      return { kind, reportId: number(kind, 0xff) }
    case 'feature':
      return { kind, reportId: number(kind, 0xff), length: number('read', MAX_READ_BYTES, '0') }
    case 'control':
      return {
        kind,
        type: oneOf(kind, given.get(kind) ?? '', ['standard', 'class', 'vendor']),
        recipient: oneOf('recipient', given.get('recipient') ?? 'device', ['device', 'interface', 'endpoint', 'other']),
        request: number('request', 0xff),
        value: number('value', 0xffff, '0'),
        index: number('index', 0xffff, '0'),
        length: number('read', MAX_READ_BYTES, '0'),
      }
    case 'lines': {
      const isOn = (key: string, word: string): boolean => /on|1/.test(oneOf(key, word, ['on', 'off', '1', '0']))
      return { kind, ...Object.fromEntries([...given].map(([key, word]) => [key, isOn(key, word)])) }
    }
  }
}

/** The route of a `send` that only moves control lines, which any protocol may have. */
export function controlLinesIn(line: string): Route | null {
  const text = /^\[((?:dtr|rts)=.*)\]$/.exec(line)?.[1]
  return text ? parseRoute(text.trim()) : null
}
