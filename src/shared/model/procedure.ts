import type { Source } from '../errors'

export const PROCEDURE_KINDS = ['validation', 'shutdown', 'rollback'] as const
export type ProcedureKind = (typeof PROCEDURE_KINDS)[number]

/** A heading that steps stand under, or that the operator can point a procedure at. */
export interface Section {
  /** `path/from/root.md#heading-slug` */
  id: string
  title: string
  source: Source
}

/** The YAML inside a `bench` fence. Its source is the first line inside the fence. */
export interface BenchBlock {
  yaml: string
  source: Source
}

/** A range that a step's prose states. */
export interface StatedRange {
  /** As written: "49 to 51 V". */
  text: string
  /** The same in the form that `parseLimit` reads. */
  limit: string
}

export interface Step {
  /** Stands for the step's words and code: unchanged by renumbering, ticking its box or moving it. */
  key: string
  /** Its Markdown with its code, without the list marker or checkbox, with LF line ends. */
  text: string
  /** The same without its `bench` blocks and hazards. */
  prose: string
  /** Warnings in the step, or written just before it. Markdown. */
  hazards: string[]
  /** The id of its section. */
  section: string
  /** The requirement and TEST ids that it or its headings name, with ranges and lists spelled out. */
  ids: string[]
  /** A step with a block is automatic. */
  blocks: BenchBlock[]
  ranges: StatedRange[]
  /** Shell commands in it, inline or fenced, as written. */
  commands: string[]
  /** What `procedure.decide` knows a manual step by. */
  passage?: string
  source: Source
}

export interface Procedure {
  kind: ProcedureKind
  /** Whether the operator pointed at these sections, rather than Benchgate finding them. */
  chosen: boolean
  sections: Section[]
  steps: Step[]
}

export type Procedures = Record<ProcedureKind, Procedure | null>

/** Why text in a procedure's sections is not a step, or may not be one. */
export const PASSING_REASONS = {
  results: 'It reads as past results',
  template: 'It reads as a form to fill in',
  remark: 'It reads as a label or a remark',
  link: 'It only says where the steps are',
  background: 'It stands under a heading about results or background',
  elsewhere: 'Another file has this procedure',
  decided: 'You decided',
}

/** Text in a procedure's sections that was passed over, or that is a step though that was in doubt. */
export interface Ruling {
  /** Stands for its section and its words, or for a table's header. */
  key: string
  kind: ProcedureKind
  /** The title of its section. */
  section: string
  /** Its first words, without markup. */
  text: string
  isStep: boolean
  reason: keyof typeof PASSING_REASONS
  /** Whether the operator has yet to say which it is. */
  unclear: boolean
  source: Source
}

/** What a lease may run for a step: its blocks that have a `run`, or the commands in its prose. */
export const commandsOf = ({ blocks, commands }: Step): string[] =>
  blocks.length ? blocks.map(({ yaml }) => yaml.trimEnd()).filter((yaml) => /\brun["']?\s*:/.test(yaml)) : commands

export function haveSameSteps(one: Procedure | null, other: Procedure | null): boolean {
  const [first, second] = [one, other].map((procedure) => procedure?.steps.map(({ key }) => key).join())
  return first === second
}
