// What gh's login turns out to lack only at the first push, or the first look at CI, is found before any agent runs.
import { BenchError } from '../../../../shared/errors'
import type { ActiveLoop } from '../../active-loop'
import type { Branches } from './branches'
import { readChecks } from './checks'
import { type GitHub, GitHubError } from './github'
import type { Remote } from './remote'

const WORKFLOWS = '.github/workflows/'

async function requireChecks(github: GitHub, commit: string): Promise<void> {
  await readChecks(github, commit).catch((error: unknown) => {
    // A rate limit has the same status.
    if (!(error instanceof GitHubError) || error.status !== 403 || !/not accessible by/i.test(error.said)) throw error
    throw new BenchError(
      'input',
      `gh's login may not read this repository's checks, so the loop could not see whether CI passes: ${error.said}`,
      'A fine-grained token cannot be given that right. Unset GH_TOKEN and GITHUB_TOKEN and run `gh auth login`, or use a classic token. In Actions, allow checks, statuses and actions to be read.',
    )
  })
}

/** Throws if the first pull request could not get through. `upstream` is the base's commit at the remote. */
export async function checkToken(
  loop: ActiveLoop,
  branches: Branches,
  remote: Remote,
  upstream: string,
): Promise<void> {
  const { github } = remote
  await requireChecks(github, upstream)
  // Only a classic or OAuth token lists its scopes, and a push over SSH uses no token.
  if (!remote.pushesWithToken || !github.scopes || github.scopes.includes('workflow')) return
  const lack = `gh's login lacks the "workflow" scope, so GitHub refuses any change to ${WORKFLOWS}.`
  const unpushed = [...(await branches.changedSince(upstream)), ...(await loop.repo.dirty())]
  const workflow = unpushed.find((file) => file.startsWith(WORKFLOWS))
  if (workflow) throw new BenchError('input', `${lack} ${workflow} is still to be pushed.`, github.addWorkflowScope)
  loop.notices.push(`${lack} ${github.addWorkflowScope}`)
  loop.extraBriefing += `\nChange nothing in ${WORKFLOWS}: it could not be pushed.\n`
}
