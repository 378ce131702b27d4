// The tables of keys. The schemas say which keys there are, and ./meanings what each is for.
import { z } from 'zod'
import { type Key, keysIn, pathOf } from '../../src/main/app/reference/keys'
import { FILE_SCHEMAS } from '../../src/main/app/reference/schemas'
import { ACTION_SCHEMAS } from '../../src/main/procedure/actions'
import { code, table } from './markdown'
import { BENCH } from './meanings/bench'
import type { Group } from './meanings/group'
import { LOOP } from './meanings/loop'
import { PROFILE } from './meanings/profile'
import { STEPS } from './meanings/steps'

export const GROUPS: Record<string, Group[]> = { bench: BENCH, profile: PROFILE, steps: STEPS, loop: LOOP }

function keysOfKind(kind: string): Key[] {
  const schemas = kind === 'steps' ? ACTION_SCHEMAS : { '': FILE_SCHEMAS[kind as keyof typeof FILE_SCHEMAS] }
  return Object.entries(schemas).flatMap(([under, schema]) => keysIn(z.toJSONSchema(schema, { io: 'input' }), under))
}

export function meaningOf(kind: string, { under, name }: Pick<Key, 'under' | 'name'>): string | undefined {
  // loop.yaml also takes each setting in capitals, and with dashes.
  const usual = kind === 'loop' ? name.toLowerCase().replaceAll('-', '_') : name
  return GROUPS[kind]?.find((group) => group.under.includes(under) && usual in group.meanings)?.meanings[usual]
}

const placesOf = (keys: Key[], group: Group, name: string): Key[] =>
  keys.filter((key) => key.name === name && group.under.includes(key.under))

/** The keys that have no meaning, and the meanings that have no key. */
export function mismatches(kind: string): { unexplained: string[]; unknown: string[] } {
  const keys = keysOfKind(kind)
  return {
    unexplained: keys.filter((key) => !meaningOf(kind, key)).map(({ under, name }) => pathOf(under, name)),
    unknown: (GROUPS[kind] ?? []).flatMap((group) =>
      Object.keys(group.meanings).filter((name) => placesOf(keys, group, name).length === 0),
    ),
  }
}

const lastPart = (path: string): string => path.replace(/\.NAME$/, '').replace(/.*\./, '')
const listOf = (words: string[]): string => [...new Set(words)].map(code).join(', ')

function factsOf([key, ...others]: Key[]): string[] {
  if (!key) return []
  const { enum: choices, default: usual } = key.schema
  const isRequired = [key, ...others].every(({ required }) => required)
  return [
    ...(choices ? [`One of ${listOf(choices.map(String))}.`] : []),
    ...(usual && typeof usual === 'string' ? [`Default: ${code(JSON.stringify(usual).slice(1, -1))}.`] : []),
    ...(isRequired && key.name !== key.under ? ['Required.'] : []),
  ]
}

function tableOf(keys: Key[], group: Group): string {
  const rows = Object.entries(group.meanings).map(([name, meaning]) => {
    const places = placesOf(keys, group, name)
    const where = listOf(places.map(({ under }) => lastPart(under)))
    return { name: code(name), where, meaning: [meaning, ...factsOf(places)].join(' ') }
  })
  if (rows.some(({ where }) => where !== rows[0]?.where)) {
    return table(
      ['Key', 'Under', 'Meaning'],
      rows.map(({ name, where, meaning }) => [name, where, meaning]),
    )
  }
  const plain = table(
    ['Key', 'Meaning'],
    rows.map(({ name, meaning }) => [name, meaning]),
  )
  return group.under[0] ? `Under ${rows[0]?.where}:\n\n${plain}` : plain
}

export function keyTables(kind: string): string[] {
  const keys = keysOfKind(kind)
  return (GROUPS[kind] ?? []).flatMap((group) => [`## ${group.title}`, tableOf(keys, group)])
}
