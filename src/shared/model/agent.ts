import { z } from 'zod'
import { PROCEDURE_KINDS } from './procedure'
import { REFERENCE_TOPICS } from './choices'

export { REFERENCE_TOPICS } from './choices'

const words = (meaning: string): z.ZodString => z.string().trim().min(1).max(10_000).describe(meaning)
const name = (meaning: string): z.ZodString => z.string().trim().min(1).max(400).describe(meaning)
const procedure = {
  procedure: z.enum(PROCEDURE_KINDS).optional().describe('By default, validation.'),
  sections: z.array(name('A section title or id.')).min(1).max(100).optional().describe('Run only these sections.'),
  variant: name('The product variant, where the limits differ by variant.').optional(),
}

export type ReferenceTopic = (typeof REFERENCE_TOPICS)[number]

/** All that an agent may ask of Benchgate. None of it approves, answers for the operator or signs off. */
export const AGENT_TOOLS = {
  status: {
    description:
      'The phase, requirements, approval, devices and their operations, and the problems that `check` finds.',
    input: z.strictObject({}),
  },
  reference: {
    description:
      "Every valid key, what it means, and examples. Read a topic before you write it, and guess no key: `bench` for bench.yaml, `profile` for a device's commands, `steps` for the procedures, and `gated` for running your own driver on the bench. Only if you need them: `connections` for USB, HID and LAN, and `python` for the package and pytest.",
    input: z.strictObject({ topic: z.enum(REFERENCE_TOPICS) }),
  },
  execute_task: {
    description:
      'Takes up one task before you work on it. It is recorded as the current gap, and you are told what has been ruled out. With no task given, you get the most consequential gap.',
    input: z.strictObject({ task: words('What you are about to do.').optional() }),
  },
  verify_task: {
    description: "Runs the code checks in loop.yaml and the workspace's checks, and gives their output.",
    input: z.strictObject({
      gates: z.array(name('A code check.')).min(1).max(50).optional().describe('By default, all.'),
    }),
  },
  task_complete: {
    description:
      'Claims that all the work that can be done now is done. It counts only after the code checks pass and a second, fresh pass confirms it.',
    input: z.strictObject({ summary: words('What is done, and how you know.').optional() }),
  },
  record_evidence: {
    description: "Appends an E record, labelled as an agent's report. It changes no requirement's status.",
    input: z.strictObject({
      claim: words('What the evidence shows.'),
      method: words('How it was obtained.'),
      result: words('What was observed.'),
      requirements: z.array(name('A requirement id.')).max(100).optional(),
      artifacts: z.array(name("A file's path from the workspace's root.")).max(100).optional(),
      limitations: words('What it does not show.').optional(),
    }),
  },
  rehearse: {
    description:
      'Runs a procedure against simulators, its gated commands too. It needs no approval, and never turns a requirement PASS.',
    input: z.strictObject(procedure),
  },
  draft_profile: {
    description:
      "Helps you write a device's profile from its manual. With no input it gives the reference. With a file it checks the draft, and gives the bytes that it would send. It reaches no device.",
    input: z.strictObject({
      file: name("The draft's path from the workspace's root.").optional(),
      params: z.record(name('A param.'), name('Its value.')).optional(),
      examples: z
        .array(z.strictObject({ operation: name('A read.'), reply: words('One line, as the manual shows it.') }))
        .max(100)
        .optional()
        .describe('Replies from the manual, for text protocols. You are told what each would be read as.'),
      transcript: name("A transcript of the operator's profile check, to replay against the draft.").optional(),
    }),
  },
  request_approval: {
    description:
      'Asks the operator to review the candidate now, and has the loop wait for that once you exit. It approves nothing. When your work is complete, `task_complete` alone leads to the review.',
    input: z.strictObject({ reason: words('What you want to do on which devices, within what limits, and why.') }),
  },
  ask_human: {
    description: 'Says that no useful work remains without a person. In a loop, the project becomes BLOCKED.',
    input: z.strictObject({
      known: words('What is known.'),
      blocker: words('What stands in the way.'),
      action: words('The exact action that you ask for, with its limits.'),
      result: words('What they should report back.'),
    }),
  },
  device_operation: {
    description:
      "Carries out one operation of a device's profile, under an approval that allows agents. A setting with no value is read back.",
    input: z.strictObject({
      device: name('Its name in bench.yaml.'),
      operation: name('Its name in the profile.'),
      value: z.union([name('Such as "5 V" or "on".'), z.number()]).optional(),
    }),
  },
  run_gated: {
    description:
      "Runs one of the project's own commands, such as its driver or its tests. Benchgate keeps the instruments and holds all that the command sends to the limits; a refused line ends it. Python reaches the devices at their usual addresses, and any program at BENCHGATE_URL_<DEVICE>. On the bench it needs an approval that allows agents and gated commands. It earns no requirement: for that, put it in a step, with `gated: true`.",
    input: z.strictObject({
      command: z.array(z.string().max(10_000)).min(1).max(200).describe('The program and its arguments.'),
      devices: z.array(name('Its name in bench.yaml.')).min(1).max(100).optional().describe('By default, all.'),
      rehearse: z.boolean().optional().describe('Run it against simulators, with no approval. Do that first.'),
      timeout_s: z.number().positive().max(86_400).optional().describe('By default, 600.'),
    }),
  },
  run_procedure: {
    description:
      'Runs a procedure on the bench, under an approval that allows agents, and records the evidence. A manual step is INCONCLUSIVE, since only the operator can confirm one.',
    input: z.strictObject(procedure),
  },
}

export type ToolName = keyof typeof AGENT_TOOLS
export type ToolInput<T extends ToolName> = z.infer<(typeof AGENT_TOOLS)[T]['input']>

export interface ToolReply {
  status: 'success' | 'warning' | 'error'
  summary: string
  next_actions: string[]
  /** Paths from the workspace's root. */
  artifacts: string[]
  data?: unknown
  error?: {
    code: string
    cause: string
    /** What may safely be tried again, and how. */
    retry: string
    /** When to give up. */
    stop: string
  }
}
