import { z } from 'zod'
import { backing } from '../../../shared/model/code-checks'
import type { Variant } from '../../../shared/model/wide'
import type { WorkspaceRecord } from '../../../shared/model/workspace'
import { markInputApplied } from '../../workspace/edit'
import { quoted } from '../../workspace/editing/rich'
import { requireRun } from '../budget'
import { inFlight } from '../continuity'
import type { LoopEnding } from '../ending'
import { failing } from '../code-checks'
import { Work } from '../iteration'
import { isDeveloping, phaseOf } from '../phases'
import { bullets, section } from '../prompts'
import { isSpecDue, WRITE_SPEC_ONLY } from '../streams'
import type { ActiveLoop } from '../active-loop'
import { Worktree } from '../worktree'
import type { Advance, Stages } from './pattern'
import { Sequence } from './sequential'
import { allOf, ALONGSIDE, sideTurn, specOf } from './wide'

const DIRECTIONS = [
  'The simplest design that meets the spec',
  'The most tolerant of faults and bad input',
  'The fastest',
  'The easiest to test without hardware',
  'The fewest dependencies',
  'The clearest to a newcomer',
  'The least memory and power',
  'The easiest to extend',
  'The most telling logs and errors',
  'An approach that a specialist would not try first',
]
const SUMMARY_CHARS = 300

const stateSchema = z
  .object({
    /** Numbers go on from run to run, so that no branch is ever used twice. */
    last: z.int(),
    /** What earlier waves of one run have applied. No variant is merged, so each later one is told it again. */
    steering: z.object({ run: z.string(), texts: z.array(z.string()) }).optional(),
  })
  // A new object each time, since the count goes up in it.
  .catch(() => ({ last: 0 }))

function steeringOf({ run, store }: ActiveLoop): string[] {
  const { steering } = stateSchema.parse(store.state.patterns.infinite)
  return steering?.run === run.id ? steering.texts : []
}

/** Marks the human input that a whole wave was given as applied. */
async function markApplied(loop: ActiveLoop, inputs: WorkspaceRecord[]): Promise<void> {
  const { root, run, store } = loop
  const newest = inputs.at(-1)
  if (!newest) return
  const texts = [...new Set([...steeringOf(loop), ...inputs.map(({ text }) => text)])]
  store.state.patterns.infinite = {
    ...stateSchema.parse(store.state.patterns.infinite),
    steering: { run: run.id, texts },
  }
  await loop.save()
  await markInputApplied(root, newest.id)
}

/** Each variant gets one direction. When all are used, each gets two, and then is asked to differ from the rest. */
export function directionOf(index: number, directions: string[]): string {
  const [round, at] = [Math.floor(index / directions.length), index % directions.length]
  const first = directions[at] ?? ''
  if (round === 0) return first
  if (round < directions.length) return `${first}; and, second to that: ${directions[(at + round) % directions.length]}`
  return `${first}, in a way that none of the ${index} before it took`
}

function promptOf(loop: ActiveLoop, spec: string, variant: Variant): string {
  const { run } = loop
  const others = (run.variants ?? [])
    .filter((other) => other !== variant)
    .map(({ number, direction, status, iteration }) => {
      const summary = run.iterations[(iteration ?? 0) - 1]?.summary.replace(/\s+/g, ' ').slice(-SUMMARY_CHARS) ?? ''
      return `${number} (${status}): ${direction}. ${summary}`
    })
  return [
    `# Variant ${variant.number}\n\nMake one whole answer to ${spec}, with its tests. A person will compare it with the others.\n\n`,
    section('Your direction', [variant.direction, `\n${ALONGSIDE} End with a few lines on what sets yours apart.`]),
    section(
      'Earlier steering, which holds for you too',
      steeringOf(loop).map((text) => quoted(text)),
    ),
    section('The others: differ from them', bullets(others)),
  ].join('')
}

function make(loop: ActiveLoop, spec: string, base: string, variant: Variant): Promise<void> {
  const { number, direction, branch } = variant
  return Worktree.during(loop, branch, base, (repo) =>
    Work.during(loop, `Variant ${number}: ${direction}`, repo, async (work) => {
      const { iteration } = work
      Object.assign(variant, { status: 'working', iteration: iteration.number })
      const env = { BENCHGATE_VARIANT: String(number), BENCHGATE_DIRECTION: direction }
      const assignment = { role: 'variant', activity: 'Implementing', prompt: promptOf(loop, spec, variant), env }
      iteration.summary = (await sideTurn(work, assignment, loop.codeChecks ?? [])).report
      const isEmpty = (await work.since(base)).length === 0
      const codeChecks = isEmpty ? [] : await work.runCodeChecks()
      // Whatever its code checks say, it is kept on its branch.
      await work.commitAside()
      variant.status = isEmpty
        ? 'empty'
        : backing(codeChecks).length === 0 && failing(codeChecks).length === 0
          ? 'ungated'
          : failing(codeChecks).length || iteration.reasons.length
            ? 'failed'
            : 'passed'
    }),
  )
}

function summaryOf(variants: Variant[]): LoopEnding {
  const passed = variants.filter(({ status }) => status === 'passed').map(({ branch }) => branch)
  const reason = `All ${variants.length} variants are made. ${passed.length ? `These pass the code checks: ${passed.join(', ')}.` : 'None passed a code check.'}`
  return { outcome: 'limit', reason: `${reason} Merge the one that you want.` }
}

/** Runs batches of agents that each implement the same spec in their own way. The operator chooses what to merge. */
export function infinite(loop: ActiveLoop): Advance & Stages {
  const { run, config, store } = loop
  const variants = (run.variants ??= [])
  const sequence = new Sequence(loop)
  const isOpen = ({ status }: Variant): boolean => status === 'waiting' || status === 'working'

  function addWave(): void {
    const state = stateSchema.parse(store.state.patterns.infinite)
    const wave = (variants.at(-1)?.wave ?? 0) + 1
    const size = Math.min(
      config.batchSize,
      (config.count ?? Infinity) - variants.length,
      run.budget.maxRuns - run.budget.runs,
    )
    for (let made = 0; made < size; made++) {
      const number = ++state.last
      const direction = directionOf(number - 1, config.directions ?? DIRECTIONS)
      variants.push({
        number,
        wave,
        direction,
        branch: `benchgate/${run.id}/variant-${number}`,
        iteration: null,
        status: 'waiting',
      })
    }
    store.state.patterns.infinite = state
  }

  const advance: Advance = async (snapshot) => {
    if (!isDeveloping(phaseOf(snapshot))) return sequence.step(snapshot)
    if (!config.spec && isSpecDue(snapshot)) return sequence.step(snapshot, WRITE_SPEC_ONLY)
    const spec = await specOf(loop)
    if (!variants.some(isOpen)) {
      if (variants.length >= (config.count ?? run.budget.maxRuns)) return summaryOf(variants)
      requireRun(run.budget)
      addWave()
    }
    await loop.baseline()
    const wave = variants.filter(isOpen)
    const base = (await loop.repo.head()) ?? 'HEAD'
    await inFlight(loop, `variants ${wave.map(({ number }) => number).join(', ')}`, () =>
      allOf(wave.map((variant) => loop.alongside(() => make(loop, spec, base, variant)))),
    )
    if (wave.some(({ status }) => status !== 'empty')) {
      await markApplied(loop, snapshot.project.pendingInputs)
      return null
    }
    const [why = 'They changed nothing.'] = run.iterations.at(-1)?.reasons ?? []
    return {
      outcome: 'stalled',
      reason: `No agent of wave ${wave[0]?.wave} made anything. ${why} Say more in ${spec}.`,
    }
  }
  const prepare = (): Promise<void> => specOf(loop).then(() => loop.repo.requireTop())
  return Object.assign(advance, { prepare })
}
