import { createHash } from 'node:crypto'
import { rmSync } from 'node:fs'
import PQueue from 'p-queue'
import { type Findings, Inspection } from './invariants'
import { killAt, type Killed, type Moment } from './kill'
import { SCENARIOS } from './scenarios'
import { setStage, type Stage } from './stage'

const MAX_JITTER_MS = 3

export interface Plan {
  scenario: string
  guardian: boolean
  /** Null lets it finish. */
  moment: Moment | null
}

export type Trial = Plan & Killed & Findings & { folder: string }

/** One kill in a new workspace, which is kept if anything is wrong. `damage` comes between the kill and the check. */
export async function trial(
  parent: string,
  plan: Plan,
  damage?: (stage: Stage, kill: Killed) => unknown,
): Promise<Trial> {
  const scenario = SCENARIOS[plan.scenario]
  const stage = setStage(parent, scenario, plan.guardian)
  try {
    await scenario.prepare?.(stage)
    const { after } = scenario
    const earlier = after && (await killAt(stage, after, { sign: after.sign, afterMs: 0 }))
    const last = await killAt(stage, scenario, plan.moment)
    const kill = { ...last, screen: `${earlier?.screen ?? ''}\n${last.screen}` }
    await damage?.(stage, kill)
    const findings = await new Inspection(stage, scenario, kill).run()
    if (findings.breaches.length === 0) rmSync(stage.folder, { recursive: true, force: true, maxRetries: 3 })
    return { ...plan, ...kill, ...findings, folder: stage.folder }
  } catch (error) {
    const breaches = [{ invariant: 'ends' as const, detail: (error as Error).message }]
    const unkilled = { killed: false, inside: false, signs: 0, lastSign: '', screen: '', store: '' }
    return { ...plan, ...unkilled, breaches, armed: null, overtaken: false, folder: stage.folder }
  } finally {
    stage.close()
  }
}

/** From 0 up to 1, and the same for the same parts, whatever order the kills run in. */
const draw = (...parts: unknown[]): number =>
  createHash('sha256').update(parts.join(' ')).digest().readUInt32BE() / 2 ** 32

export interface Campaign {
  seed: number
  kills: number
  /** How many run at a time. Much of a kill's time is spent waiting. */
  jobs: number
  scenarios: string[]
  parent: string
  /** How many signs to draw from in each scenario, which saves running it whole to count them. */
  signs?: Record<string, number>
  /** Is also told of the runs that were not killed. */
  done(trial: Trial): void
}

/** The scenarios take turns, with the guardian in every other round. Each is first run whole, to count its signs. */
export async function campaign({ seed, kills, jobs, scenarios, parent, signs: known, done }: Campaign): Promise<void> {
  const queue = new PQueue({ concurrency: jobs })
  const attempt = async (plan: Plan): Promise<Trial> => {
    const result = await trial(parent, plan)
    done(result)
    return result
  }
  const count = async (scenario: string): Promise<{ scenario: string; signs: number }> =>
    known ? { scenario, signs: known[scenario] } : attempt({ scenario, guardian: true, moment: null })
  const whole = await queue.addAll(scenarios.map((scenario) => () => count(scenario)))
  const kill = async (number: number): Promise<void> => {
    const { scenario, signs } = whole[number % scenarios.length]
    const guardian =
      Boolean(SCENARIOS[scenario].guardian) ||
      (Math.floor(number / scenarios.length) + (number % scenarios.length)) % 2 === 0
    // A command that ends before its moment has not been killed, and another is drawn.
    for (let tries = 0; ; tries++) {
      const sign = 1 + Math.floor(draw(seed, number, tries) * signs)
      const afterMs = draw(seed, number, tries, 'jitter') * MAX_JITTER_MS
      const { killed, breaches } = await attempt({ scenario, guardian, moment: { sign, afterMs } })
      if (killed || breaches.length) return
    }
  }
  await queue.addAll(Array.from({ length: kills }, (_, number) => () => kill(number)))
}
