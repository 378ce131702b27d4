import { listSome } from '../../../shared/words'
import { changesSince, diffSince } from '../../workspace/candidate/snapshots'
import type { Core } from '../core/core'

const NAMED = 10

/** The files that have changed under a standing approval, unseen by an operator. */
export async function editedUnseen({ site, ledger, project: { candidate } }: Core): Promise<string[]> {
  const approval = ledger.state.newest?.approval
  if (!approval?.standing || !candidate) return []
  return (await changesSince(site, approval.candidate, candidate)).map(({ path }) => path)
}

/** The same as notes. A profile's lines can change a verdict, so they are quoted. */
export async function unreviewed(core: Core): Promise<string[]> {
  const { site, ledger, project } = core
  const [approval, candidate] = [ledger.state.newest?.approval, project.candidate]
  if (!approval || !candidate) return []
  const paths = await editedUnseen(core)
  const notes = paths.length ? [`the approval: it stood through changes to ${listSome(paths, NAMED)}.`] : []
  for (const path of paths.filter((each) => candidate.parts.has(each))) {
    const { lines } = await diffSince(site, approval.candidate, candidate, path)
    const quoted = (wanted: string): string => {
      const texts = lines.flatMap(({ kind, text }) =>
        kind === wanted && /^\s*[^\s#]/.test(text) ? `"${text.trim()}"` : [],
      )
      return listSome(texts, NAMED) || 'nothing'
    }
    notes.push(`${path}: where ${quoted('removed')} was approved, it has ${quoted('added')}.`)
  }
  return notes
}
