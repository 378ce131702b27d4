import { BenchError } from '../../../../shared/errors'
import { inFlight } from '../../continuity'
import type { LoopEnding } from '../../ending'
import { Work } from '../../iteration'
import { isRecordPath } from '../../own-files'
import { cleanupPrompt } from '../../prompts'
import { sha256 } from '../../../system/files'
import type { ActiveLoop } from '../../active-loop'
import { blockedBy } from '../../turn'
import { Branches } from '../continuous/branches'
import { describeWork } from '../continuous/pull-request'
import { Remote } from '../continuous/remote'
import { Sequence } from '../sequential'

/** A task that the operator typed. Completion is left to the inner loop, which may have to wait for a merge. */
export class OperatorTask extends Sequence {
  protected override async conclude(): Promise<null> {
    return null
  }
}

/**
 * The code that is uncommitted or that this run changed. If there is none, the code of the last commit that had any.
 */
export async function latestWork({ repo, run }: ActiveLoop): Promise<string[]> {
  const listed = async (...args: string[]): Promise<string[]> => (await repo.attempt(args)).stdout.split('\0')
  const present = new Set(await listed('ls-files', '-z', '--cached', '--others', '--exclude-standard'))
  const code = (paths: string[]): string[] =>
    [...new Set(paths)].filter(
      (path) => present.has(path) && !isRecordPath(path) && !/\.md$|^(loop|bench)\.yaml$/i.test(path),
    )
  const changed = code([
    ...(await repo.dirty()),
    ...run.iterations.flatMap(({ changes }) => changes.map(({ path }) => path)),
  ])
  for (let back = 0; changed.length === 0 && back < 20; back++) {
    changed.push(
      ...code(
        await listed('show', '--format=', '--name-only', '-z', '--relative', '--first-parent', `HEAD~${back}`, '--'),
      ),
    )
  }
  return changed
}

export async function desloppify(loop: ActiveLoop, files: string[]): Promise<LoopEnding | null> {
  const codeChecks = await loop.baseline()
  return Work.during(loop, 'Clean up', loop.repo, async (work) => {
    const said = await inFlight(loop, `iteration ${work.iteration.number}, cleaning up`, async () => {
      const said = await work.turn(
        { role: 'cleanup', activity: 'Cleaning up', prompt: cleanupPrompt(files) },
        codeChecks,
      )
      await work.runCodeChecks()
      return said
    })
    await work.commit()
    return blockedBy(said, await loop.read())
  })
}

/** Opens a pull request for what is committed, or adds to the one that is open. The merge is left to a person. */
export async function openPull(loop: ActiveLoop): Promise<string[]> {
  const { run, config } = loop
  const branches = new Branches(loop)
  const current = await branches.current()
  const remote = await Remote.find(loop, current)
  if (!remote)
    throw new BenchError(
      'input',
      'The repository has no remote to open a pull request at.',
      `The work is on ${current}.`,
    )
  const base = run.pulls?.find(({ branch }) => branch === current)?.base ?? remote.github.defaultBranch
  const upstream = await remote.fetchBase(base)
  const dirty = await branches.saveRecords()
  const left = dirty.length ? [`Not committed, and so not in it: ${dirty.slice(0, 10).join(', ')}.`] : []
  if ((await branches.changedSince(upstream)).every(isRecordPath))
    return [`There is no work that ${base} at ${remote.name} lacks.`, ...left]
  const slug = /^[a-z0-9]+(-[a-z0-9]+)*$/.test(config.clawSession)
    ? config.clawSession
    : sha256(config.clawSession).slice(0, 8)
  const branch = current === base ? `benchgate/claw-${slug}` : current
  await remote.push(branch, await branches.commitOf('HEAD'))
  const titles = run.iterations
    .filter(({ status }) => status === 'committed')
    .map(({ title }) => title.replace(/\s+/g, ' '))
  const title = (titles[0] ?? `Work from the session "${config.clawSession}"`).slice(0, 72)
  const { number, html_url } = await remote.github.open(branch, base, title, describeWork(loop, titles.join('\n')))
  return [`Pull request #${number} is open, and not merged: ${html_url}`, ...left]
}
