import { describeCost } from '../../../shared/cost'
import { type LoopPlan, type LoopSettings, type LoopView, resumes, SETTING_NAMES } from '../../../shared/model/loop'
import type { Milestone } from '../../../shared/model/milestone'
import { span } from '../../core/format'

/** What the operator has changed in the form. */
export interface Edits {
  settings?: LoopSettings
  /** An agent's name, `command`, or empty for any that is installed. */
  agent?: string
  /** Whether to begin from loop.yaml, and not from the last run's settings. */
  fromFile?: boolean
}

interface StartForm {
  /** What the fields show. */
  settings: LoopSettings
  agent: string
  /** What Start sends: only what differs from loop.yaml, so that the rest goes on following the file. */
  send: LoopSettings
  /** Those of them that come from the last run. */
  kept: (keyof LoopSettings)[]
  /** What the interrupted run has spent, if Start resumes it. */
  resumed: string | null
  /** What Start would leave behind. */
  warnings: string[]
}

export const isOpen = ({ state }: Pick<Milestone, 'state'>): boolean => state !== 'complete' && state !== 'abandoned'

function agentOf({ agent, agent_command }: LoopSettings): string | undefined {
  return agent_command === undefined ? agent?.toLowerCase() : 'command'
}

function without(settings: LoopSettings, names: (keyof LoopSettings)[]): LoopSettings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !names.some((each) => each === name)))
}

/** The operator's edits outrank the last run's settings, which outrank loop.yaml. */
export function startForm(
  plan: LoopPlan,
  { run, request }: LoopView,
  milestones: Pick<Milestone, 'name' | 'state'>[],
  edits: Edits,
): StartForm {
  const warnings: string[] = []
  const open = milestones.filter(isOpen).map(({ name }) => name)
  let last = edits.fromFile ? {} : plan.last

  const lastMilestone = plan.last.milestone
  if (last.milestone && !open.includes(last.milestone)) {
    last = without(last, ['pattern', 'milestone'])
    const state = milestones.find(({ name }) => name === lastMilestone)?.state ?? 'gone'
    if (!edits.settings?.pattern)
      warnings.push(`The last run's milestone, ${lastMilestone}, is ${state}, so this run does not work on it.`)
  }

  const lastAgent = agentOf(last) ?? agentOf(plan.settings) ?? ''
  const agent = edits.agent ?? lastAgent
  if (agent !== lastAgent) {
    if (last.agent_command) warnings.push(`The last run's agent command is dropped: ${last.agent_command}`)
    if (last.model) warnings.push(`The last run's model, ${last.model}, is dropped with its agent.`)
    last = without(last, ['model'])
  }

  const merged = { ...plan.settings, ...last, ...edits.settings }
  const settings = without(merged, ['agent', 'agent_command', 'milestone'])
  if (agent === 'command') settings.agent_command = merged.agent_command ?? ''
  else if (agent) settings.agent = agent
  if (settings.pattern === 'milestone') settings.milestone = merged.milestone ?? open[0]
  if (lastMilestone && open.includes(lastMilestone) && settings.milestone !== lastMilestone)
    warnings.push(`The milestone ${lastMilestone} is not finished, and this run does not work on it.`)

  const resuming = resumes(run, settings.pattern)
  if (run?.status === 'interrupted' && !resuming) {
    warnings.push(
      `The interrupted ${run.pattern} run is not resumed. This is a new ${settings.pattern} run, with a new budget.`,
    )
  }
  if (run && request && !resuming)
    warnings.push("The agent's request is still open. It goes to Past runs with its run.")

  const differing = SETTING_NAMES.filter(
    (name) => settings[name] !== undefined && (plan.failure || settings[name] !== plan.settings[name]),
  )
  const spent = resuming ? run?.budget : undefined
  return {
    settings,
    agent,
    send: Object.fromEntries(differing.map((name) => [name, settings[name]])),
    kept: differing.filter((name) => settings[name] === last[name]),
    resumed: spent
      ? `Iterations: ${spent.runs}. Time: ${span(spent.elapsedMs)}. Cost: ${describeCost(spent.cost)}.`
      : null,
    warnings,
  }
}
