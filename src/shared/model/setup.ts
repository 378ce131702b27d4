import { z } from 'zod'
import { BenchError } from '../errors'
import { AGENTS, commandSetting, commandWords, type Cost, PATTERNS } from './loop'
import { PROMPT_NAMES } from './choices'

export { PROMPT_NAMES } from './choices'

export const QUESTION_KEYS = ['objective', 'have', 'success', 'limits'] as const
export type QuestionKey = (typeof QUESTION_KEYS)[number]

export const MAX_ANSWER_CHARS = 10_000
const MAX_REFERENCES = 50
const MAX_REFERENCE_MB = 64

export function requireReferenceRoom(count: number, bytes: number): void {
  if (count <= MAX_REFERENCES && bytes <= MAX_REFERENCE_MB * 2 ** 20) return
  const message = `The references may be at most ${MAX_REFERENCES} files, and ${MAX_REFERENCE_MB} MB together.`
  throw new BenchError('input', message, 'Give the ones that matter, or put them into the project yourself.')
}

const answer = z.string().trim().max(MAX_ANSWER_CHARS, 'may be at most 10,000 characters; give more as a reference')
const command = z.string().trim().min(1, 'must not be empty').max(2000)
const path = z.string().min(1).max(4096)

/** An absent answer has not been asked for. An empty one was skipped, and is an unknown. */
const answers = z.strictObject({
  objective: answer.optional(),
  have: answer.optional(),
  success: answer.optional(),
  limits: answer.optional(),
  hardware: z.boolean().optional(),
})
export type Answers = z.infer<typeof answers>

export const setupRequest = z.strictObject({
  path,
  answers,
  /** These join the detected code checks, or replace those of the same name. */
  gates: z.record(z.string().regex(/^[a-z][\w-]{0,39}$/i), command.regex(/^\P{Cc}*$/u, 'must be one line')).optional(),
  agent: z.enum(AGENTS).optional(),
  agentCommand: z.union([command, commandWords.transform(commandSetting)]).optional(),
  pattern: z.enum(PATTERNS).optional(),
  /** False leaves the generated documents as they are, and runs no agent. */
  refine: z.boolean().optional(),
  github: z.boolean().optional(),
})
export type SetupRequest = z.infer<typeof setupRequest>

export const SETUP_CALLS = {
  /** Reads a folder, which need not exist yet. */
  'setup.survey': z.strictObject({ path }),
  /** Says what `setup.apply` would do, and writes nothing. `references` has the files' names. */
  'setup.preview': setupRequest.extend({ references: z.array(path).max(MAX_REFERENCES) }),
  'setup.apply': setupRequest.extend({
    references: z.array(z.strictObject({ name: path, base64: z.string() })).max(MAX_REFERENCES),
  }),
  /** Stops the agent that is refining the documents. `setup.apply` then ends with the generated ones. */
  'setup.skip': z.strictObject({}),
  'setup.prompts': z.strictObject({}),
}

/** What reading a folder showed, as far as the questions depend on it. */
export interface Findings {
  root: string
  files: number
  languages: string[]
  /** What the project's manifest says that it is. */
  description: string | null
  /** The libraries and tools in use that are made for devices. */
  deviceSigns: string[]
  /** PROJECT.md is there already, and answers the questions. */
  answered: boolean
}

export interface Summary {
  facts: string[]
  assumptions: string[]
  unknowns: string[]
}

export interface SetupPlan extends Summary {
  root: string
  hardware: boolean | null
  gates: Record<string, string>
  /** The agent or command that refines the documents. */
  refiner: string | null
  written: string[]
  /** What was there already, as it is spelt on the disk. */
  kept: string[]
  notes: string[]
}

export interface SetupResult extends SetupPlan {
  git: { started: boolean; commit: string | null }
  refined: string[]
  /** What the refining cost, if an agent was run. */
  cost: Cost | null
}

export interface SetupResults {
  'setup.survey': Findings
  'setup.preview': SetupPlan
  'setup.apply': SetupResult
  'setup.skip': null
  'setup.prompts': Record<(typeof PROMPT_NAMES)[number], string>
}

export interface Question {
  key: QuestionKey
  text: string
  hint: string
}

const SOFTWARE_ONLY = /(^|[.;:,(\n])\s*((it|this) is )?(an? )?software[- ]only\s*($|[.;:,)\n]|project|library|tool)/i
const DEVICE_WORD =
  /\b((?<!no )hardware|firmware|microcontroller|pcb|arduino|esp32|stm32|fpga|power suppl(y|ies)|psu|multimeter|oscilloscope|sensor|thermocouple|laser|shutter|chiller|heater|pump|valve|motor|actuator|relay|regulator|serial port|rs-?(232|485)|uart|usb|scpi|gpib|modbus|i2c)s?\b/i
const BENCH_QUANTITY = /(?<![\w.])\d+(\.\d+)? ?([mk]?V|[mµu]A|[kM]?Ω|°C|rpm)(?!\w)/

/**
 * Whether the project has hardware, and the sign that this was guessed from, if it was.
 * Software-only is never guessed, since it does away with the review.
 */
export function hardwareOf(given: Answers, found: Findings): { value: boolean | null; sign: string | null } {
  if (given.hardware !== undefined) return { value: given.hardware, sign: null }
  if (SOFTWARE_ONLY.test(`${given.objective ?? ''}\n${given.have ?? ''}`)) return { value: false, sign: null }
  const said = QUESTION_KEYS.map((key) => given[key] ?? '').join('\n')
  const word = (DEVICE_WORD.exec(said) ?? BENCH_QUANTITY.exec(said))?.[0]
  const sign = word ? `you wrote "${word}"` : found.deviceSigns[0] && `the project uses ${found.deviceSigns[0]}`
  return sign ? { value: true, sign } : { value: null, sign: null }
}

type Wording = [text: string, hint: string]

const WORDINGS: Record<QuestionKey, (hardware: boolean | null, found: Findings) => Wording> = {
  objective: (_, { files, description }) =>
    files
      ? [
          'What should this project achieve next?',
          description ? `It describes itself as "${description}".` : 'A sentence or two, in your own words.',
        ]
      : ['What do you want to build or find out?', 'A sentence or two, in your own words.'],
  have: (hardware, { languages }) => {
    const besides = languages.length ? `Besides the ${languages.slice(0, 3).join(', ')} code here, what` : 'What'
    if (hardware === null) return [`${besides} do you have already?`, 'Any devices, code, data or documents.']
    return hardware
      ? [`${besides} is on the bench?`, 'Makes and models, and how each is connected, as far as you know.']
      : [`${besides} is there to build on?`, 'Libraries, data, specifications, or systems that it must work with.']
  },
  success: (hardware) =>
    hardware
      ? [
          'What must you see or measure to call it done?',
          'With tolerances, if you know them. Each becomes a requirement.',
        ]
      : ['How will you know that it works?', 'Things that a test could check. Each becomes a requirement.'],
  limits: (hardware) =>
    hardware
      ? [
          'What must never be exceeded or done?',
          'Voltages, currents, temperatures, motion. No limit is guessed for you.',
        ]
      : ['Is anything off limits?', 'Files to leave alone, interfaces to keep, tools to use or avoid.'],
}

export function questionOn(key: QuestionKey, given: Answers, found: Findings): Question {
  const earlier = QUESTION_KEYS.slice(0, QUESTION_KEYS.indexOf(key)).map((each) => [each, given[each]])
  const soFar = { ...Object.fromEntries(earlier), hardware: given.hardware } as Answers
  const [text, hint] = WORDINGS[key](hardwareOf(soFar, found).value, found)
  return { key, text, hint }
}

/** The question to ask now, or null when none is left. */
export function nextQuestion(given: Answers, found: Findings): Question | null {
  const key = QUESTION_KEYS.find((each) => given[each] === undefined)
  return key && !found.answered ? questionOn(key, given, found) : null
}

/** What the agent did, and what it cost. Null when none was run. */
export function describeRefining({ refined, cost }: SetupResult): string | null {
  if (!cost) return null
  const spent = cost.basis === 'unknown' ? 'unknown' : `$${cost.usd.toFixed(2)}, ${cost.basis}`
  return `The agent refined ${refined.join(' and ') || 'nothing'}. Its cost is ${spent}.`
}
