import PQueue from 'p-queue'
import type { WorkUnit } from '../../../../shared/model/wide'
import { broken, failing } from '../../code-checks'
import type { Work } from '../../iteration'
import { describeCodeChecks } from '../../prompts'
import type { ActiveLoop } from '../../active-loop'
import { heldAt, hold, tipOf } from './held-units'

const CONFLICT_CHARS = 6000

/** Lands units one at a time: rebase, code checks, fast-forward. What fails on the way is evicted, with its diagnosis. */
export class MergeQueue {
  private readonly queue = new PQueue({ concurrency: 1 })

  constructor(private readonly loop: ActiveLoop) {}

  /** Gives why the unit did not land, or null. */
  async land(work: Work, unit: WorkUnit, base: string): Promise<string | null> {
    const { repo } = work
    // One commit, so that the unit conflicts only if its result does.
    await repo.run(['reset', '--quiet', '--soft', base])
    const refusal = await repo.commit(`${unit.title}\n\nWork unit ${unit.id}.`, await repo.dirty(), {
      all: true,
      signal: this.loop.signal,
    })
    this.loop.signal.throwIfAborted()
    if (refusal) return `The commit was refused: ${refusal}`
    unit.status = 'queued'
    this.loop.note(work.iteration, `${unit.id}: in the merge queue`)
    // A unit that paused at the head of the queue would keep those behind it from ever stopping.
    await this.loop.waitIfPaused()
    return this.queue.add(() => this.merge(work, unit))
  }

  private async merge(work: Work, unit: WorkUnit): Promise<string | null> {
    const { loop } = this
    const { repo, iteration } = work
    loop.signal.throwIfAborted()
    const tip = await tipOf(loop)
    const rebase = await repo.attempt([
      ...(await repo.committer()),
      'rebase',
      '--quiet',
      '--no-autosquash',
      '--no-autostash',
      tip,
    ])
    if (rebase.code !== 0) {
      const conflicts = await repo.attempt(['diff', '--no-ext-diff', '--diff-filter=U'])
      await repo.attempt(['rebase', '--abort'])
      return `It conflicts with what has landed since.\n${rebase.stdout}${conflicts.stdout || rebase.stderr}`.slice(
        0,
        CONFLICT_CHARS,
      )
    }
    const codeChecks = await work.codeChecksNow()
    const failed = broken(codeChecks, loop.codeChecks ?? [])
    if (failed.length)
      return `On top of what has landed, it breaks the code checks.\n${describeCodeChecks(failed).join('\n')}`

    unit.commit = await repo.head()
    await loop.save()
    const commit = unit.commit ?? ''
    const isHeld = failing(codeChecks).length > 0 || (await heldAt(loop)) !== null
    if (isHeld) await hold(loop, commit)
    else {
      const { code, stderr } = await loop.repo.attempt(['merge', '--quiet', '--ff-only', '--no-autostash', commit])
      if (code !== 0) return `The workspace could not take it: ${stderr.trim()}`
    }
    loop.codeChecks = codeChecks
    Object.assign(iteration, { status: 'committed', commit })
    unit.status = 'landed'
    return null
  }
}
