import { randomBytes } from 'node:crypto'
import { AGENTS, type LoopRun, type LoopSettings, resumes, SETTING_NAMES, startOf } from '../../shared/model/loop'
import { ADAPTERS } from './agents/find'
import { noCost } from './budget'
import { FROM_ENVIRONMENT, type LoopConfig } from './config'
import type { LoopState } from './store'

/** A run that a crash interrupted is resumed, with the budget that it had already used. */
export function runOf(
  config: LoopConfig,
  last: LoopRun | null,
  facts: Pick<LoopRun, 'agent' | 'hardware' | 'confined'>,
): LoopRun {
  const { pattern, maxRuns, maxCost, maxTimeMs } = config
  const resumed = resumes(last, pattern) ? last : null
  const now = new Date().toISOString()
  return {
    id: `${now.slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`,
    pattern,
    baseline: [],
    iterations: [],
    ...resumed,
    ...facts,
    startedAt: resumed ? startOf(resumed) : now,
    endedAt: undefined,
    status: 'running',
    outcome: null,
    reason: '',
    failure: null,
    budget: { runs: 0, cost: noCost(), elapsedMs: 0, ...resumed?.budget, maxRuns, maxCost, maxTimeMs },
  }
}

/** The settings in force that did not come from loop.yaml. */
export function overridesOf(config: LoopConfig, given: LoopSettings, env: NodeJS.ProcessEnv): LoopSettings {
  const isGiven = (name: keyof LoopSettings): boolean =>
    given[name] !== undefined || (FROM_ENVIRONMENT.includes(name) && Boolean(env[name.toUpperCase()]))
  const names = SETTING_NAMES.filter((name) => isGiven(name) && config.settings[name] !== undefined)
  const overrides: LoopSettings = Object.fromEntries(names.map((name) => [name, config.settings[name]]))
  return config.pattern === 'milestone' && config.milestone ? { ...overrides, milestone: config.milestone } : overrides
}

/** Release 0.1.0 stored no settings, so they are read off its run as far as they can be. */
function settingsShownBy({ pattern, agent, budget, claw }: LoopRun): LoopSettings {
  const kind = AGENTS.find((name) => ADAPTERS[name].label === agent)
  const minutes = budget.maxTimeMs / 60_000
  const time = minutes % 60 === 0 ? `${minutes / 60} h` : `${minutes} min`
  return {
    pattern,
    ...(kind && { agent: kind }),
    ...(claw && { inner: claw.inner, claw_session: claw.session }),
    max_runs: String(budget.maxRuns),
    max_cost: budget.maxCost.toFixed(2),
    max_time: Number.isInteger(minutes) ? time : `${budget.maxTimeMs / 1000} s`,
  }
}

/** What repeats the last run, or resumes it, when it is given on top of loop.yaml. */
export function lastSettings({ run, overrides }: LoopState): LoopSettings {
  if (!run) return {}
  const settings = overrides ?? settingsShownBy(run)
  return run.status === 'interrupted' ? { ...settings, pattern: run.pattern } : settings
}

/** What a start leaves behind of an interrupted run, for one who has seen no form that says so. */
export function droppedBy(config: LoopConfig, state: LoopState): string[] {
  const { run } = state
  if (run?.status !== 'interrupted') return []
  if (run.pattern !== config.pattern)
    return [`This is a new ${config.pattern} run with a new budget. The interrupted ${run.pattern} run is not resumed.`]
  const settings: LoopSettings = { ...config.settings, milestone: config.milestone ?? undefined }
  const last = state.overrides ?? {}
  const changed = SETTING_NAMES.filter((name) => last[name] !== undefined && last[name] !== settings[name])
  return changed.length ? [`The interrupted run is resumed, but not with what it had for ${changed.join(', ')}.`] : []
}
