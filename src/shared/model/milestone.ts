import { z } from 'zod'
import type { Failure } from '../errors'
import { type Cost, LOOP_CALLS } from './loop'
import { ROLES } from './choices'

export { ROLES } from './choices'
export { isMilestonePaper } from './milestone-paper'

export type Role = (typeof ROLES)[number]
export const CORE_ROLES: Role[] = ['architect', 'implementer', 'evaluator']

export const ROLE_NAMES: Record<Role, string> = {
  researcher: 'Researcher',
  prd: 'Product PRD',
  context: 'Code Context',
  architect: 'Architect',
  implementer: 'Implementer',
  reviewer: 'Reviewer',
  evaluator: 'Test Evaluator',
}

export const RESULTS = ['pass', 'fail', 'not_run'] as const
export const DECISIONS = ['retry', 'accept', 'abandon'] as const
export const MAX_PAPER_CHARS = 200_000

/** Why a report is 0. The line is the report's. */
const reason = z.object({ text: z.string(), line: z.int().nullable() })
export type Reason = z.infer<typeof reason>

const entry = { number: z.int(), role: z.enum(ROLES), at: z.string(), by: z.string() }

const verdictEntry = z.object({
  ...entry,
  kind: z.literal('gate'),
  status: z.literal([0, 1]),
  reasons: z.array(reason),
  /** What a Reviewer or an Evaluator found. It counts only where the status is 1. */
  items: z.array(z.object({ name: z.string(), result: z.enum(RESULTS) })),
  gates: z.array(z.object({ name: z.string(), passed: z.boolean() })),
  candidate: z.string().nullable(),
})
/** The Orchestrator's verdict on one report. */
export type VerdictEntry = z.infer<typeof verdictEntry>

const answerEntry = z.object({
  ...entry,
  kind: z.literal('answer'),
  decision: z.enum(DECISIONS),
  note: z.string(),
  amended: z.boolean(),
  keptChanges: z.boolean(),
})
/** A person's decision. Its role is the one that tries again, or the one that is let through. */
export type AnswerEntry = z.infer<typeof answerEntry>

export const ENTRY = z.discriminatedUnion('kind', [verdictEntry, answerEntry])
export type Entry = z.infer<typeof ENTRY>

export const paperName = ({ number, role }: Pick<Entry, 'number' | 'role'>, kind: string): string =>
  `${String(number).padStart(2, '0')}-${role}.${kind}.md`

export const failedItems = ({ items }: Pick<VerdictEntry, 'items'>): string[] =>
  items.filter(({ result }) => result === 'fail').map(({ name }) => name)

export const describeReason = ({ text, line }: Reason): string => (line ? `Line ${line}: ${text}` : text)

export interface Milestone {
  name: string
  /** A `draft` has had no assignment, so its contract can still be edited. `escalated` waits for a person. */
  state: 'draft' | 'open' | 'escalated' | 'complete' | 'abandoned'
  /** Whether it is an agent's draft that no person has accepted. Nothing runs on one. */
  proposed: boolean
  goal: string
  roles: { role: Role; state: 'waiting' | 'current' | 'accepted' | 'overruled' }[]
  /** Whose turn it is, and how many of its reports have been rejected in this turn. */
  role: Role | null
  rejections: number
  /** Where it stands, and what to do next. */
  summary: string
  history: Entry[]
  /** Whether the candidate has changed since it was completed. */
  stale: boolean
  /** Whether CONTRACT.md is no longer the contract that was sealed. */
  edited: boolean
  /** Why it cannot be read. */
  failure: Failure | null
}

export interface Submission {
  gate: VerdictEntry
  milestone: Milestone
}

const name = z.string().min(1).max(200)
const paper = z.string().max(MAX_PAPER_CHARS, `must be at most ${MAX_PAPER_CHARS} characters`)
const words = z.string().trim().max(10_000)
const person = words.min(1, 'must not be empty').max(200)
/** The environment that git and the code checks inherit, where it is not the owner's. */
const env = z.record(z.string(), z.string()).optional()

export const MILESTONE_CALLS = {
  'milestone.list': z.strictObject({}),
  'milestone.status': z.strictObject({ name }),
  /** A paper as the station has it. A draft's CONTRACT.md is read from the workspace. */
  'milestone.paper': z.strictObject({ name, file: name }),
  'milestone.template': z.strictObject({}),
  /** With no contract, it writes the blank one. `replace` allows a draft to be written over. */
  'milestone.create': z.strictObject({
    name,
    contract: paper.optional(),
    file: z.string().optional(),
    replace: z.boolean().optional(),
  }),
  /** Has an agent draft the contract. It settles when the draft is written, and `loop.stop` ends it. */
  'milestone.draft': z.strictObject({
    name,
    goal: words.min(1, 'must not be empty'),
    settings: LOOP_CALLS['loop.start'].shape.settings,
    env,
  }),
  /** Accepts an agent's draft. `contract` is the text that the person read. */
  'milestone.accept': z.strictObject({ name, contract: paper }),
  'milestone.assign': z.strictObject({ name, env }),
  /** With no report, it takes the file that the assignment names. `file` is what errors call the report. A dry run judges it, and records nothing. */
  'milestone.submit': z.strictObject({
    ...{ name, report: paper.optional(), by: person, env },
    file: z.string().optional(),
    dryRun: z.boolean().optional(),
  }),
  'milestone.answer': z.strictObject({
    ...{ name, operator: person, decision: z.enum(DECISIONS), note: words, env },
    /** An earlier role to go back to. */
    role: z.enum(ROLES).optional(),
    /** Seal CONTRACT.md as it now is. */
    amend: z.boolean().optional(),
    /** What has changed in the folder may stay, and is not held against the role. */
    keepChanges: z.boolean().optional(),
  }),
}

export interface MilestoneResults {
  'milestone.list': Milestone[]
  'milestone.status': Milestone
  'milestone.paper': string
  'milestone.template': string
  'milestone.create': Milestone
  'milestone.draft': { milestone: Milestone; contract: string; cost: Cost }
  'milestone.accept': Milestone
  'milestone.assign': { role: Role; file: string; text: string }
  'milestone.submit': Submission
  'milestone.answer': Milestone
}
