import type { Change } from '../../shared/model/gate'
import { CHANGES_KEPT, type CodeCheckResult, type Iteration } from '../../shared/model/loop'
import { describeSecrets, maskSecrets, withoutSecrets } from '../system/secrets'
import { SPEC_FILE } from '../workspace/reading/streams'
import { AGENT_COMMITTER } from './agent-commits'
import { canSpend } from './budget'
import { failing, namesOf } from './code-checks'
import { keepWork } from './kept-work'
import { commitRecords, isOwnPath, isRecordPath, isSealedPath, isSourcePath } from './own-files'
import { alarmSection, briefing, cleanupPrompt } from './prompts'
import type { Repo } from './repo'
import type { ActiveLoop } from './active-loop'
import { type Assignment, type TurnOutcome, takeTurn } from './turn'
import { codeCheckNotes } from './weakening/prompt'

const SUBJECT_CHARS = 72
/** In the message of a commit that was made while a code check failed. */
export const STILL_FAILING = 'Still failing:'

/** A piece of work in one checkout, from its first turn to its commit. Patterns are made of these steps. */
export class Work {
  /** All that it has changed. */
  changes: Change[] = []
  /** The tree that the code checks last ran on, with what they left in it. */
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
      if (repo === loop.repo) await loop.store.watch.mark(tree)
      const result = await steps(work)
      await work.close()
      const idle = work.changes.length ? 'kept' : 'unchanged'
      await loop.end(iteration, iteration.status === 'running' ? idle : iteration.status)
      return result
    } catch (error) {
      // The first error is the one to report.
      await work
        ?.look()
        .then(() => work?.close())
        .catch(() => {})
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
    if (spoiled.length === 0) return this.watchCodeChecks()
    await repo.restore(before, spoiled)
    for (const path of spoiled) signed.delete(path)
    iteration.reasons.push(`${spoiled.join(', ')} is signed evidence, and was changed or removed. It was put back.`)
    await this.look()
  }

  /** A worktree is compared with where it left the user's branch, since it may hold the work of an earlier pass. */
  private async watchCodeChecks(): Promise<void> {
    const { loop, repo, iteration } = this
    const fork = repo === loop.repo ? null : await repo.ask(['merge-base', 'HEAD', (await loop.repo.head()) ?? 'HEAD'])
    iteration.weakened = await loop.store.watch.see(repo, loop.config.codeChecks, fork ?? this.before, this.tree)
    loop.run.weakened = await loop.store.watch.findings(loop.root)
  }

  private async close(): Promise<void> {
    const { store, run, root, repo } = this.loop
    if (this.repo === repo) await store.watch.mark(null)
    else run.weakened = await store.watch.findings(root)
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
  async turn(
    assignment: Omit<Assignment, 'cwd'>,
    codeChecks: CodeCheckResult[] = this.iteration.gates,
  ): Promise<TurnOutcome> {
    const { loop, iteration, repo } = this
    const weakened = (repo === loop.repo ? loop.run.weakened : iteration.weakened) ?? []
    const notes = codeCheckNotes(assignment.role, weakened, loop.store.state.skippedGates)
    const prompt =
      alarmSection(loop.host.peek()) +
      assignment.prompt +
      notes +
      (await briefing(loop, loop.host.peek(), codeChecks, repo.cwd, assignment.role))
    const env = { ...AGENT_COMMITTER, ...assignment.env }
    const said = await takeTurn(loop, iteration, { ...assignment, prompt, env, cwd: repo.cwd })
    // These go into records, commit messages and pull requests.
    iteration.summary = await maskSecrets(iteration.summary)
    said.task &&= await maskSecrets(said.task)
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

  /** The code checks' results for the checkout as it is. They are not run again for a change to the records or the spec alone. */
  async codeChecksNow(): Promise<CodeCheckResult[]> {
    const since = this.gated ? await this.repo.changes(this.gated, await this.repo.tree()) : null
    return since?.every(({ path }) => isOwnPath(path) || path === SPEC_FILE)
      ? this.iteration.gates
      : this.runCodeChecks()
  }

  async runCodeChecks(): Promise<CodeCheckResult[]> {
    const results = await this.loop.runCodeChecks(this.iteration, this.repo.cwd)
    this.gated = await this.repo.tree()
    return results
  }

  /** Commits all that is in the checkout to the user's branch, if every code check passes. Otherwise the work is kept. */
  async commit(): Promise<boolean> {
    const { loop, iteration, repo } = this
    const dirty = await repo.dirty()
    const failed = dirty.every(isOwnPath) ? [] : failing(await this.codeChecksNow())
    const refusal = failed.length ? `These code checks fail: ${namesOf(failed)}.` : await this.commitAll(dirty)
    if (refusal) {
      const left = await commitRecords(loop, `Keep the records of iteration ${iteration.number}`)
      iteration.reasons.push(`The work is not committed. ${refusal} ${await keepWork(loop, left)}`.trim())
    } else if (loop.store.state.keptBranch) await keepWork(loop, [])
    return refusal === null
  }

  /** Commits all that is in the checkout to a branch of Benchgate's own, whatever the code checks say. */
  async commitAside(): Promise<void> {
    const refusal = await this.commitAll(await this.repo.dirty())
    if (refusal) this.iteration.reasons.push(`The work is not committed. ${refusal}`)
  }

  /** Gives why the commit was refused, or null. */
  private async commitAll(dirty: string[]): Promise<string | null> {
    const { loop, iteration, repo } = this
    if (dirty.length === 0) return null
    loop.note(iteration, 'Committing')
    const sealed = await repo.secretsIn(dirty.filter(isSealedPath))
    if (sealed.length) loop.say(iteration, { kind: 'note', text: `Left out of the commit: ${describeSecrets(sealed)}` })
    const stillFailing = namesOf(failing(iteration.gates))
    const subject = iteration.title.replace(/\s+/g, ' ').slice(0, SUBJECT_CHARS)
    const body = [
      `Iteration ${iteration.number} of loop ${loop.run.id}.${stillFailing && ` ${STILL_FAILING} ${stillFailing}.`}`,
      ...(iteration.takenBack ?? []).map((each) => `- ${each}`),
    ]
    const isRecords = dirty.every(isRecordPath)
    const refusal = await repo.commit(
      `${subject}\n\n${body.join('\n')}`.replaceAll('\0', ''),
      withoutSecrets(dirty, sealed),
      {
        hooks: !isRecords,
        all: sealed.length === 0 && !(await repo.prefix()),
        signal: loop.signal,
      },
    )
    loop.signal.throwIfAborted()
    if (refusal) return `The commit was refused: ${refusal}`
    Object.assign(iteration, { commit: await repo.head(), status: isRecords ? 'unchanged' : 'committed' })
    return null
  }
}
