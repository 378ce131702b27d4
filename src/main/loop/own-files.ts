import { isMilestonePaper } from '../../shared/model/milestone'
import { withoutSecrets } from '../system/secrets'
import type { ActiveLoop } from './active-loop'

/** Whether a path is a record or a note about the work, and not the work itself. */
export function isRecordPath(path: string): boolean {
  return (
    /^((STATE|SHARED_TASK_NOTES)\.md$|records\/|outputs\/(runs|export|imports)\/)/i.test(path) || isMilestonePaper(path)
  )
}

/** The records, and the report that Benchgate writes its result and its handoff into. */
export const isOwnPath = (path: string): boolean => isRecordPath(path) || /^(outputs\/)?REPORT\.md$/i.test(path)

/** A person edits these to direct the loop, so a change to one never makes the tree dirty. */
export function isDirectionPath(path: string): boolean {
  return (
    isRecordPath(path) || /^(PROJECT(_SPEC)?\.md|(loop|bench|WORK_UNITS)\.yaml|(outputs\/)?REPORT\.md)$/i.test(path)
  )
}

/** Documents, data, settings and pictures. A clean-up pass has nothing to tidy in them. */
const NOT_SOURCE =
  /(^|\/)\.[^/]*$|^(outputs|references)\/|\.(md|rst|txt|log|[ct]sv|jsonl?|ya?ml|toml|ini|cfg|lock|xml|dat|bin|hex|npy|npz|h5|parquet|xlsx?|pdf|png|jpe?g|svg)$/i

export const isSourcePath = (path: string): boolean => !NOT_SOURCE.test(path)

/** An agent cannot take a secret out of one of these, so such a file is left out of a commit and does not hold it up. */
export const isSealedPath = (path: string): boolean => isRecordPath(path) && path.includes('/')

/** Commits Benchgate's own records, less any that holds a secret, and gives the paths that are still not committed. */
export async function commitRecords(
  { repo, host }: Pick<ActiveLoop, 'repo' | 'host'>,
  subject: string,
  isOwn = isRecordPath,
): Promise<string[]> {
  await host.publish()
  const dirty = await repo.dirty()
  const own = dirty.filter(isOwn)
  const clean = withoutSecrets(own, await repo.secretsIn(own))
  const refusal = await repo.commit(subject, clean, { hooks: false })
  const committed = new Set(refusal ? [] : clean)
  return dirty.filter((path) => !committed.has(path))
}
