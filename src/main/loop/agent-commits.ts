// An agent's own commits have passed no code check. They are taken off the branch, and their files stay as they are.
import type { Iteration } from '../../shared/model/loop'
import type { ActiveLoop } from './active-loop'
import { Repo } from './repo'

const EMAIL = 'agent@benchgate.invalid'
const SEARCHED = 200

/** An agent's environment has these, so that its commits can be told from a person's after a crash. */
export const AGENT_COMMITTER = { GIT_COMMITTER_NAME: 'Agent', GIT_COMMITTER_EMAIL: EMAIL }

interface Position {
  /** `HEAD` when it is on no branch. */
  ref: string
  commit: string
}

/** Null before the first commit. */
async function positionOf(repo: Repo): Promise<Position | null> {
  const [commit, ref] = (await repo.ask(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']))?.split('\n') ?? []
  return commit && ref ? { ref, commit } : null
}

/** Newest first. What has been pushed is left alone. */
async function unpushed(repo: Repo, range: string): Promise<{ parent: string; email: string; subject: string }[]> {
  const options = ['--first-parent', '--no-show-signature', `--max-count=${SEARCHED}`, '--format=%P%x00%ce%x00%s']
  const log = await repo.ask(['log', ...options, range, '--not', '--remotes', '--'])
  return (log ? log.split('\n') : []).map((line) => {
    const [parents = '', email = '', subject = ''] = line.split('\0')
    return { parent: parents.split(' ')[0] ?? '', email, subject }
  })
}

async function moveBack(repo: Repo, ref: string, commit: string): Promise<void> {
  await repo.run(['update-ref', '-m', "Take back an agent's commits", ref, commit])
  await repo.attempt(['reset', '--quiet', '--', '.'])
}

/** Takes back the newest commits of the checkout's branch, as far as an agent made them. Gives their subjects. */
export async function takeBackMarked(repo: Repo): Promise<string[]> {
  const commits = await unpushed(repo, 'HEAD')
  const end = commits.findIndex(({ email, parent }) => email !== EMAIL || !parent)
  const marked = end < 0 ? commits : commits.slice(0, end)
  const oldest = marked.at(-1)
  if (oldest) await moveBack(repo, 'HEAD', oldest.parent)
  return marked.map(({ subject }) => subject).reverse()
}

/** Takes back all that has been committed since a turn began, under any name. Gives the commits' subjects. */
async function takeBackSince(repo: Repo, before: Position | null): Promise<string[]> {
  const now = await positionOf(repo)
  if (!before || (now?.ref === before.ref && now.commit === before.commit)) return []
  const stayed = now?.ref === before.ref
  const subjects = stayed ? [] : await takeBackMarked(repo)
  const commits = await unpushed(repo, `${before.commit}..${before.ref}`)
  const oldest = commits.at(-1)
  if (!oldest) return subjects
  // The files of a branch that the agent has left are not in the folder.
  if (!stayed) await repo.keep(await repo.run(['rev-parse', before.ref]))
  const pulled = (await repo.attempt(['merge-base', '--is-ancestor', before.commit, oldest.parent])).code === 0
  await moveBack(repo, before.ref, pulled ? oldest.parent : before.commit)
  return [...commits.map(({ subject }) => subject).reverse(), ...subjects]
}

/** Runs an agent, and takes back what it commits. Benchgate's own commit then quotes the subjects. */
export async function withoutCommits<T>(
  loop: ActiveLoop,
  iteration: Iteration,
  cwd: string,
  agent: () => Promise<T>,
): Promise<T> {
  const repo = new Repo(loop.sandbox, cwd)
  const before = await positionOf(repo)
  try {
    return await agent()
  } finally {
    const subjects = await takeBackSince(repo, before)
    if (subjects.length) {
      iteration.takenBack = [...(iteration.takenBack ?? []), ...subjects]
      const text =
        'The commits made in this turn were taken off the branch. Their work is committed once the code checks pass.'
      loop.say(iteration, { kind: 'note', text })
    }
  }
}
