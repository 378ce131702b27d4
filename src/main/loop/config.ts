import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import {
  AGENTS,
  commandSetting,
  INNER_PATTERNS,
  type LoopSettings,
  type Pattern,
  PATTERNS,
  SETTING_NAMES,
} from '../../shared/model/loop'
import { MERGE_STRATEGIES, type MergeStrategy } from '../../shared/model/pulls'
import { parseDurationMs } from '../../shared/quantity'
import { readText } from '../system/files'
import { MAX_DELAY_MS } from '../system/time'
import { YamlNode } from '../system/yaml'
import { resolveInside } from '../system/paths'
import type { AgentSpec } from './agents/agent'
import { type CodeCheckCommand, codeCheckSchema } from './code-check-command'
import { type Endpoint, endpointOf } from './network/rules'

export const LOOP_FILE = 'loop.yaml'
const MAX_COUNT = 10_000
const MAX_BATCH = 32

type Name = keyof LoopSettings

export interface CodeCheck extends CodeCheckCommand {
  name: string
}

export interface LoopConfig {
  /** Null when none is named. */
  agent: AgentSpec | null
  pattern: Pattern
  /** The one that the `milestone` pattern runs. */
  milestone: string | null
  /** What loop.yaml says. A device in bench.yaml overrides it. */
  hardware: boolean | null
  cleanup: boolean
  codeChecks: CodeCheck[]
  /** What confined programs may reach on this computer and its network, besides models and registries. */
  network: Endpoint[]
  maxRuns: number
  maxCost: number
  maxTimeMs: number
  idleMs: number
  codeCheckMs: number
  mergeStrategy: MergeStrategy
  ciRetryMax: number
  /** How long CI has to show its first check. */
  ciStartMs: number
  /** The pattern that `next` runs at the prompt. */
  inner: Pattern
  clawSession: string
  /** A command to run in each new worktree. */
  worktreeSetup: string | null
  /** The document that the wide patterns work from. */
  spec: string | null
  /** How many variants to make. By default, as many as the budget allows. */
  count: number | null
  directions: string[] | null
  batchSize: number
  maxPasses: number
  /** The settings in force, as they were written. */
  settings: LoopSettings
}

const DEFAULTS = {
  pattern: 'sequential',
  max_runs: '5',
  max_cost: '10.00',
  max_time: '2 h',
  idle_time: '30 min',
  gate_time: '30 min',
  batch_size: '3',
  max_passes: '3',
  merge_strategy: 'squash',
  ci_retry_max: '2',
  ci_start_time: '2 min',
  inner: 'sequential',
  claw_session: 'default',
} satisfies LoopSettings

/** The settings that the environment may give, each under its name in capitals. */
export const FROM_ENVIRONMENT: Name[] = [
  'max_runs',
  'max_cost',
  'max_time',
  'batch_size',
  'max_passes',
  'merge_strategy',
  'ci_retry_max',
  'claw_session',
]

const text = z.string('must be one value')
const shellText = z
  .string()
  .trim()
  .regex(/^[\P{Cc}\n]*$/u, 'holds a control character. Put a Windows path in single quotes')
const itsWords = z
  .array(z.string())
  .min(1)
  .refine(
    ([program = '']) => !/^[^\\/]*\s/.test(program),
    'as a list is the words of one command. Join commands with &&',
  )
const command = z.union([shellText, itsWords], 'must be a command, or a list of its words')
const agentCommand = z.union([text, itsWords], 'must be a command, or a list of its words')
const yesNo = z.stringbool({ error: 'must be true or false' })
const blank = <T extends z.ZodType>(schema: T): z.ZodPreprocess<z.ZodOptional<T>> =>
  z.preprocess((value) => (value === '' || value === null ? undefined : value), schema.optional())
const price = z
  .string()
  .regex(/^\d+(\.\d+)?$/, 'must be dollars for a million tokens')
  .transform(Number)

const endpoint = z.string().refine(endpointOf, 'must be a host with its port, such as localhost:5432, or a URL')

/** A setting may also be written in capitals, like its environment variable. */
const spellings = (name: string): string[] => [name, name.toUpperCase(), name.replaceAll('_', '-')]

export const loopSchema = z.strictObject({
  ...Object.fromEntries(SETTING_NAMES.flatMap(spellings).map((name) => [name, blank(text)])),
  ...Object.fromEntries(spellings('agent_command').map((name) => [name, blank(agentCommand)])),
  version: z.literal('1', 'must be 1; a later one needs a newer Benchgate').optional(),
  hardware: blank(yesNo),
  cleanup: blank(yesNo),
  gates: blank(z.record(z.string(), blank(codeCheckSchema(command)), 'must give each code check a name and a command')),
  network: blank(z.array(endpoint, 'must be a list, such as [localhost:5432]')),
  directions: blank(z.array(text.min(1), 'must be a list').min(1)),
  prices: blank(z.strictObject({ input: price, output: price, cached: price.optional() })),
})

function wrong(value: string, wanted: string): BenchError {
  return new BenchError('input', `"${value}" is not ${wanted}.`, 'Correct it.')
}

function count(value: string, least = 1, most = MAX_COUNT): number {
  if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value)
  throw wrong(value, `a whole number from ${least} to ${most}`)
}

function dollars(value: string): number {
  const amount = Number(/^\$? ?(\d+\.?\d*|\.\d+)( ?USD)?$/i.exec(value)?.[1])
  if (amount > 0 && Number.isFinite(amount)) return amount
  throw wrong(value, 'an amount of dollars above 0, such as 10.00')
}

function duration(value: string): number {
  if (/^[\d.]+$/.test(value)) throw wrong(value, `a time with its unit, such as ${value} min`)
  const ms = parseDurationMs(value.replace(/(?<=\d ?)m$/, 'min'))
  if (ms > 0 && ms <= MAX_DELAY_MS) return ms
  throw wrong(value, 'a time above 0 and under 24 days')
}

function sessionName(value: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,63}$/u.test(value)) return value.normalize()
  throw wrong(value, 'a name of up to 64 letters, digits, spaces, dots and dashes')
}

/** A JSON array is a list of words. `[ "$A" = b ] && c`, with its space, is text for the shell. */
function textOrWords(value: string): string | string[] {
  if (!/^\[["\]]/.test(value)) return value
  try {
    return itsWords.parse(JSON.parse(value))
  } catch {
    throw wrong(value, String.raw`the words of one command in JSON, such as ["node", "C:\\tools\\agent.js"]`)
  }
}

function oneOf<T extends string>(choices: readonly T[]): (value: string) => T {
  return (value) => {
    const found = choices.find((choice) => choice === value.toLowerCase())
    if (found) return found
    throw wrong(value, `one of ${choices.join(', ')}`)
  }
}

/** The operator's settings override the environment's, which override loop.yaml. */
export function parseConfig(yaml: string, given: LoopSettings = {}, env: NodeJS.ProcessEnv = {}): LoopConfig {
  const node = YamlNode.parse(yaml, { file: LOOP_FILE, line: 1 })
  const file = node.value === null || node.value === '' ? loopSchema.parse({}) : node.as(loopSchema)
  const inFile = (name: Name): YamlNode | undefined => {
    const [first, second] = [...new Set(spellings(name))].map((key) => node.get(key)).filter(({ value }) => value)
    if (second) throw second.error(`${name} is given twice.`, 'Keep one.')
    return first
  }

  const settings: LoopSettings = {}
  function read<T>(name: keyof typeof DEFAULTS, parse: (value: string) => T): T
  function read<T>(name: Name, parse: (value: string) => T): T | null
  function read<T>(name: Name, parse: (value: string) => T): T | null {
    const outer = given[name] ?? ((FROM_ENVIRONMENT.includes(name) && env[name.toUpperCase()]) || undefined)
    const written = outer === undefined ? inFile(name) : undefined
    const inText = written && commandSetting(written.value as string | string[])
    const value = (outer ?? inText ?? (DEFAULTS as LoopSettings)[name])?.trim()
    if (value === undefined) return null
    settings[name] = value
    try {
      return parse(value)
    } catch (error) {
      if (!(error instanceof BenchError)) throw error
      const label = given[name] === undefined && outer ? name.toUpperCase() : name
      throw new BenchError('input', `${label}: ${error.message}`, error.next, written?.source)
    }
  }

  // If the operator gives either of the two, both are ignored in the file.
  const byCommand = given.agent_command !== undefined || (given.agent === undefined && inFile('agent_command'))
  const program = byCommand ? read('agent_command', textOrWords) : null
  if (program === '') throw new BenchError('input', 'The agent command is empty.', 'Give the command.')
  const kind = byCommand ? 'command' : read('agent', oneOf(AGENTS))
  const model = read('model', String) || null
  return {
    agent: kind && { kind, command: program, model, prices: file.prices ?? null },
    pattern: read('pattern', oneOf(PATTERNS)),
    milestone: read('milestone', String),
    hardware: file.hardware ?? null,
    cleanup: file.cleanup ?? true,
    codeChecks: Object.entries(file.gates ?? {}).flatMap(([name, codeCheck]): CodeCheck[] => {
      if (!codeCheck) return []
      return [
        typeof codeCheck === 'object' && 'run' in codeCheck
          ? { name, command: codeCheck.run, folder: codeCheck.in }
          : { name, command: codeCheck },
      ]
    }),
    network: (file.network ?? []).flatMap((each) => endpointOf(each) ?? []),
    maxRuns: read('max_runs', count),
    maxCost: read('max_cost', dollars),
    maxTimeMs: read('max_time', duration),
    idleMs: read('idle_time', duration),
    codeCheckMs: read('gate_time', duration),
    mergeStrategy: read('merge_strategy', oneOf(MERGE_STRATEGIES)),
    ciRetryMax: read('ci_retry_max', (value) => count(value, 0)),
    ciStartMs: read('ci_start_time', duration),
    inner: read('inner', oneOf(INNER_PATTERNS)),
    clawSession: read('claw_session', sessionName),
    spec: read('spec', String) || null,
    count: read('count', count),
    directions: file.directions ? [...new Set(file.directions)] : null,
    batchSize: read('batch_size', (value) => count(value, 1, MAX_BATCH)),
    maxPasses: read('max_passes', count),
    worktreeSetup: read('worktree_setup', String),
    settings,
  }
}

export async function readLoopFile(root: string): Promise<string> {
  const file = await resolveInside(root, LOOP_FILE)
  return (file && (await readText(file))) ?? ''
}
