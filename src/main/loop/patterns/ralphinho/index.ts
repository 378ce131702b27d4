import { passNumber, type WorkUnit } from '../../../../shared/model/wide'
import { sha256 } from '../../../system/files'
import { requireRun } from '../../budget'
import { inFlight } from '../../continuity'
import type { LoopEnding } from '../../ending'
import { Work } from '../../iteration'
import { addNotes } from '../../notes'
import { isRecordPath } from '../../own-files'
import { isDeveloping, phaseOf } from '../../phases'
import type { Repo } from '../../repo'
import { isSpecDue, WRITE_SPEC_ONLY } from '../../streams'
import type { ActiveLoop } from '../../active-loop'
import { Worktree } from '../../worktree'
import type { Advance, Stages } from '../pattern'
import { Sequence } from '../sequential'
import { specOf } from '../wide'
import { UNITS_FILE } from './graph'
import { describeHeld, release, tipOf } from './held-units'
import { MergeQueue } from './merge-queue'
import { Pipeline } from './pipeline'
import { commitUnits, loadGraph, plan } from './plan'
import { schedule } from './schedule'

const DIAGNOSIS_CHARS = 500

const branchOf = ({ id, task, pass }: WorkUnit): string =>
  `benchgate/units/${id}-${sha256(task).slice(0, 6)}-pass-${pass}`

/** A later pass starts from the previous pass's work, unless that conflicts with what has landed since. */
async function carryOver(repo: Repo, { evictions, stages }: WorkUnit, base: string): Promise<void> {
  const last = evictions.at(-1)
  if (!last || stages.length || (await repo.head()) !== base) return
  const { code } = await repo.attempt([...(await repo.committer()), 'merge', '--quiet', '--squash', last.branch])
  if (code !== 0) await repo.run(['reset', '--quiet', '--hard'])
}

async function pass(loop: ActiveLoop, queue: MergeQueue, unit: WorkUnit): Promise<void> {
  const { repo: main, config, root } = loop
  const branch = branchOf(unit)
  // A crash may have come after the unit landed, but before that was stored.
  const tip = await tipOf(loop)
  const arrived = unit.commit && (await main.attempt(['merge-base', '--is-ancestor', unit.commit, tip])).code === 0
  if (arrived) unit.status = 'landed'
  else {
    requireRun(loop.run.budget)
    const diagnosis = await Worktree.during(loop, branch, tip, async (repo) => {
      const base = await repo.run(['merge-base', 'HEAD', tip])
      await carryOver(repo, unit, base)
      return Work.during(loop, `${unit.title}, pass ${passNumber(unit)}`, repo, async (work) => {
        Object.assign(unit, { status: 'working', iteration: work.iteration.number })
        const found = (await new Pipeline(loop, work, unit, base).run()) ?? (await queue.land(work, unit, base))
        if (found) work.iteration.reasons.push(`Evicted, and kept on ${branch}. ${found}`)
        return found
      })
    })
    if (diagnosis) {
      const status = unit.pass - unit.forgiven < config.maxPasses ? 'evicted' : 'failed'
      unit.evictions.push({ branch, diagnosis })
      Object.assign(unit, { status, pass: unit.pass + 1, stages: [], commit: null })
      return loop.save()
    }
  }
  await main.attempt(['update-ref', '-d', `refs/heads/${branch}`, unit.commit ?? ''])
  await addNotes(root, `Landed: ${unit.id}`, unit.stages.find(({ name }) => name === 'implement')?.report ?? '')
  unit.stages = []
  await loop.save()
}

function stalled(units: WorkUnit[]): LoopEnding {
  const ids = (status: WorkUnit['status']): string =>
    units
      .filter((unit) => unit.status === status)
      .map(({ id }) => id)
      .join(', ') || 'none'
  const diagnoses = units
    .filter(({ status }) => status === 'failed')
    .map(({ id, evictions }) => {
      const last = evictions.at(-1)
      return `${id}, kept on ${last?.branch}: ${last?.diagnosis.slice(0, DIAGNOSIS_CHARS)}`
    })
  const request = {
    known: `Landed: ${ids('landed')}. Held up behind a failed unit: ${ids('waiting')}.`,
    blocker: `No pass is left for ${diagnoses.join(' ')}`,
    action: `Steer the loop, or change or divide the unit in ${UNITS_FILE}.`,
    result: 'Nothing more. Start the loop again.',
    next: 'Each failed unit gets its passes anew.',
  }
  return { outcome: 'stalled', reason: `These units did not land: ${ids('failed')}. ${request.action}`, request }
}

/** A spec becomes a graph of units, which land through a merge queue. Sequential iterations then finish the project. */
export function ralphinho(loop: ActiveLoop): Advance & Stages {
  const sequence = new Sequence(loop)
  const queue = new MergeQueue(loop)
  const advance: Advance = async (snapshot) => {
    if (!isDeveloping(phaseOf(snapshot))) return sequence.step(snapshot)
    const units = await loadGraph(loop)
    if (!units && !loop.config.spec && isSpecDue(snapshot)) return sequence.step(snapshot, WRITE_SPEC_ONLY)
    if (!units) return plan(loop).then(() => null)
    const isLanded = ({ status }: WorkUnit): boolean => status === 'landed'
    if (units.every(isLanded)) return sequence.step((await release(loop)) ? await loop.read() : snapshot)
    // A worktree has only what is committed.
    const left = await commitUnits(loop)
    if (!left.every(isRecordPath)) return sequence.step(snapshot)
    await loop.baseline()
    await inFlight(loop, `the units in ${UNITS_FILE}`, () =>
      schedule(units, loop.config.batchSize, (unit) => loop.alongside(() => pass(loop, queue, unit))),
    )
    if (!units.every(isLanded)) return stalled(units)
    // The code checks last ran in a worktree, which lacks what git ignores.
    if (!(await release(loop))) await loop.runCodeChecks(null)
    return null
  }
  const prepare = async (): Promise<void> => {
    await loop.repo.requireTop()
    if (!(await loadGraph(loop))) await specOf(loop)
  }
  return Object.assign(advance, { prepare, finish: () => describeHeld(loop) })
}
