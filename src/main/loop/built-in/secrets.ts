import { describeSecrets } from '../../system/secrets'
import { isSealedPath } from '../own-files'
import { Repo } from '../repo'
import type { CodeCheckContext, CodeCheckOutcome } from './context'

/** Scans what the next commit would add. */
export async function checkSecrets({ sandbox, cwd, say }: CodeCheckContext): Promise<CodeCheckOutcome> {
  if (!sandbox.gitFolder) return { skipped: 'The folder is not a git repository.' }
  const repo = new Repo(sandbox, cwd)
  const secrets = await repo.secretsIn((await repo.dirty()).filter((path) => !isSealedPath(path)))
  say(secrets.length ? describeSecrets(secrets) : 'No secret was found in the files that are not committed yet.')
  return { code: secrets.length ? 1 : 0 }
}
