// The reference for whoever writes a bench, a profile, steps or a driver: the keys from the schemas, and the manual's
// pages on what they mean.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import type { ReferenceTopic } from '../../../shared/model/agent'
import { gatedSchema } from '../../instruments/interpreters/keys'
import { ACTION_SCHEMAS } from '../../procedure/actions'
import { keysOf } from './keys'
import { FILE_SCHEMAS } from './schemas'

export interface Reference {
  /** What to do with it, in order. */
  advice: string[]
  /** Every key that is valid. Each value is YAML text. */
  keys: string[]
  manual: string
}

const actionKeys = (verbs: string[]): string[] =>
  Object.entries(ACTION_SCHEMAS).flatMap(([verb, schema]) =>
    verbs.includes(verb) ? `{ ${keysOf(schema).join(', ')} }` : [],
  )

const TOPICS: Record<ReferenceTopic, { pages: string[]; keys(): string[]; advice: string[] }> = {
  bench: {
    pages: ['bench', 'bench-keys'],
    keys: () => keysOf(FILE_SCHEMAS.bench),
    advice: ['Give each device its connection, its profile, and a limit on each setting, from the human or a manual.'],
  },
  connections: {
    pages: ['connections', 'labgrid', 'bench-keys'],
    keys: () => keysOf(FILE_SCHEMAS.bench),
    advice: ['Give each device one connection.'],
  },
  profile: {
    pages: ['profiles', 'profile-keys', 'simulators'],
    keys: () => keysOf(FILE_SCHEMAS.profile),
    advice: [
      'Use a built-in profile if one is for this model: `benchgate profiles` lists them.',
      "Otherwise write one from the device's manual. Take each command from there, and guess none.",
      'If the device answers its commands, even with "OK", give `ack`. Give `identity`, and a `safe` list that reads something back.',
      "Check the file with `draft_profile`, and with the manual's example replies.",
    ],
  },
  steps: {
    pages: ['steps', 'step-keys'],
    keys: () => actionKeys(Object.keys(ACTION_SCHEMAS)),
    advice: [
      'Write the steps in outputs/REPORT.md, under its Validation, Shutdown and Rollback headings.',
      'A step with no `bench` block is manual, and needs the operator. Give each one a block where you can.',
      'Try them with `rehearse`.',
    ],
  },
  gated: {
    pages: ['programs'],
    keys: () => [...actionKeys(['run']), ...keysOf(gatedSchema).map((line) => `In a profile: gated.${line}`)],
    advice: [
      "Run the project's own code as `{ run: [python, FILE], gated: true }`. It opens the device at its usual address.",
      'Each line that it sends must be an operation of the profile, within the limits. Another line ends it.',
      'Have it report each reading with `from benchgate import record` and `record(name, value, unit, expect="3 V to 4 V", requirement="REQ-001")`.',
      'Try it with `run_gated` and `rehearse: true`.',
    ],
  },
  python: {
    pages: ['python', '../recipes/pytest'],
    keys: () => actionKeys(['run']),
    advice: ['Benchgate puts its package on the path of each command that it runs, so there is nothing to install.'],
  },
}

export async function referenceOn(topic: ReferenceTopic, resources: string): Promise<Reference> {
  const { pages, keys, advice } = TOPICS[topic]
  const folder = path.join(resources, '..', 'docs', 'reference')
  const texts = await Promise.all(pages.map((page) => readFile(path.join(folder, `${page}.md`), 'utf8')))
  return { advice, keys: keys(), manual: texts.join('\n') }
}
