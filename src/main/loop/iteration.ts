import type { Change } from '../../shared/model/gate'
import { CHANGES_KEPT, type GateResult, type Iteration } from '../../shared/model/loop'
import { canSpend } from './budget'
import { broken, failing, namesOf } from './gates'
import { isRecordPath, isSourcePath } from './own-files'
import { alarmSection, briefing, cleanupPrompt } from './prompts'
import type { Repo } from './repo'
import type { ActiveLoop } from './active-loop'
import { type Assignment, type TurnOutcome, takeTurn } from './turn'

const SUBJECT_CHARS = 72

/** A piece of work in one checkout, from its first turn to its commit. Patterns are made of these steps. */
export class Work {
  /** All that it has changed. */
  changes: Change[] = []
  private gated = ''

  private constructor(
    private readonly loop: ActiveLoop,
    readonly iteration: Iteration,
    readonly repo: Repo,
    private readonly before: string,
    /** The commit that it began at, if there was one. */
    private head: string | null,
    /** The evidence that was signed when it began. */
    private readonly signed: Set<string>,
  ) {}

  /** Runs `steps` as one iteration. They set its status, unless they throw first. */
  static async during<T>(
    loop: ActiveLoop,
    title: string,
    repo: Repo,
    steps: (work: Work) => Promise<T>,
    spends = true,
  ): Promise<T> {
    const iteration = await loop.begin(title, repo.cwd, spends)
    let work: Work | undefined
    try {
      const [tree, head] = await Promise.all([repo.tree(), repo.head()])
      work = new Work(loop, iteration, repo, tree, head, loop.host.signedFiles())
      iteration.trees = { before: work.before, after: null }
      const result = await steps(work)
      const idle = work.changes.length ? 'kept' : 'unchanged'
      await loop.end(iteration, iteration.status === 'running' ? idle : iteration.status)
      return result
    } catch (error) {
      // The first error is the one to report.
      await work?.look().catch(() => {})
      await loop.endOn(iteration, error)
      throw error
    }
  }

  /** The changes that are not Benchgate's records or the agent's notes. */
  get code(): Change[] {
    return this.changes.filter(({ path }) => !isRecordPath(path))
  }

  get tree(): string {
    return this.iteration.trees?.after ?? this.before
  }

  /** Lists what has changed, whether or not the agent committed it, and restores any signed evidence. */
  async look(): Promise<void> {
    const { repo, iteration, before, signed } = this
    const after = await repo.tree()
    if (after === iteration.trees?.after) return
    ;[this.changes] = await Promise.all([repo.changes(before, after), this.keepHistory()])
    iteration.trees = { before, after }
    iteration.changes = this.changes.slice(0, CHANGES_KEPT)
    const spoiled = this.changes
      .filter(({ path, kind }) => kind !== 'added' && signed.has(path))
      .map(({ path }) => path)
    if (spoiled.length === 0) return
    await repo.restore(before, spoiled)
    for (const path of spoiled) signed.delete(path)
    iteration.reasons.push(`${spoiled.join(', ')} is signed evidence, and was changed or removed. It was put back.`)
    await this.look()
  }

  /** An agent can reset its branch. Any commits that this drops are saved on a new branch. */
  private async keepHistory(): Promise<void> {
    const { repo, head, loop, iteration } = this
    if (!head || repo !== loop.repo || (await repo.isReached(head))) return
    this.head = null
    const branch = await repo.keep(head)
    iteration.reasons.push(
      `Earlier commits were dropped from the history, which is only added to. They are on ${branch}.`,
    )
  }

  /** A fresh agent gets the assignment, followed by the briefing. */
  async turn(assignment: Omit<Assignment, 'cwd'>, gates: GateResult[] = this.iteration.gates): Promise<TurnOutcome> {
    const { loop, iteration, repo } = this
    const prompt =
      alarmSection(loop.host.peek()) + assignment.prompt + (await briefing(loop, loop.host.peek(), gates, repo.cwd))
    const said = await takeTurn(loop, iteration, { ...assignment, prompt, cwd: repo.cwd })
    if (said.fault) iteration.reasons.push(`The agent did not finish: ${said.fault}`)
    await this.look()
    return said
  }

  /** A second agent tidies what the first one changed. Null when nothing changed, or the budget is used up. */
  async cleanUp(files: Change[] = this.code): Promise<TurnOutcome | null> {
    const { config, run } = this.loop
    const paths = files.filter(({ path, kind }) => kind !== 'removed' && isSourcePath(path)).map(({ path }) => path)
    if (!config.cleanup || paths.length === 0 || !canSpend(run.budget)) return null
    return this.turn({ role: 'cleanup', activity: 'Cleaning up', prompt: cleanupPrompt(paths) }, [])
  }

  /** The changes in the checkout since a commit, whichever iteration made them. */
  async since(commit: string): Promise<Change[]> {
    return (await this.repo.changes(commit, this.tree)).filter(({ path }) => !isRecordPath(path))
  }

  /** The gates' results for the checkout as it is. They are not run twice on the same files. */
  async gatesNow(): Promise<GateResult[]> {
    const tree = await this.repo.tree()
    if (tree !== this.gated) await this.runGates()
    this.gated = tree
    return this.iteration.gates
  }

  runGates(): Promise<GateResult[]> {
    return this.loop.runGates(this.iteration, this.repo.cwd)
  }

  /** Commits all that is in the checkout, unless it broke a gate that passed `before`, or a hook refuses it. */
  async commit(before: GateResult[]): Promise<boolean> {
    const { loop, iteration, repo } = this
    const regressed = broken(iteration.gates, before)
    if (regressed.length) {
      const where =
        (await repo.head()) === this.head
          ? 'it is in the folder but not committed'
          : 'Benchgate added nothing to what the agent committed'
      iteration.reasons.push(`The work broke these gates, so ${where}: ${namesOf(regressed)}.`)
      return false
    }
    const dirty = await repo.dirty()
    if (dirty.length === 0 && this.changes.length === 0) return true
    loop.note(iteration, 'Committing')
    const stillFailing = namesOf(failing(iteration.gates))
    const subject = iteration.title.replace(/\s+/g, ' ').slice(0, SUBJECT_CHARS)
    const body = [
      `Iteration ${iteration.number} of loop ${loop.run.id}.`,
      stillFailing && `Still failing: ${stillFailing}.`,
    ]
    const message = `${subject}\n\n${body.join(' ').trim()}`.replaceAll('\0', '')
    const refusal = await repo.commit(message, dirty, {
      hooks: !dirty.every(isRecordPath),
      all: !(await repo.prefix()),
      signal: loop.signal,
    })
    loop.signal.throwIfAborted()
    if (refusal)
      iteration.reasons.push(`The commit was refused, so the work is in the folder but not committed: ${refusal}`)
    else
      Object.assign(iteration, {
        commit: await repo.head(),
        status: this.code.length || dirty.some((path) => !isRecordPath(path)) ? 'committed' : 'unchanged',
      })
    return refusal === null
  }
}
