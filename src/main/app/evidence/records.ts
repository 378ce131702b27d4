import { inWorker } from '../../system/worker'
import { readWorkspace, recordsOf } from '../../workspace/read'
import type { Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { nextPart, toParcel } from '../core/parcels'
import { listProject } from '../core/project'
import { keepUpload } from '../core/uploads'
import { projectView } from '../status/views'

const { parcelOfRecords } = inWorker({
  parcelOfRecords: async (root: string) => toParcel(recordsOf((await readWorkspace(root)).reading)),
})

/** What the `project` topic leaves out because it grows with the records, and the parts of long messages. */
export const RECORD_HANDLERS: Handlers<`workspace.${'records' | 'listing' | 'part' | 'upload'}`, { core: Core }> = {
  'workspace.records': ({ core }) => parcelOfRecords(core.site.root),
  'workspace.listing': ({ core }, { unchecked }) => {
    const overturned = unchecked ? null : projectView(core).problems.filter(({ rule }) => rule === 'stale-pass')
    return listProject(core.site, core.resources, core.ledger.state, overturned)
  },
  'workspace.part': async (_, { rest }) => ({ next: await nextPart(rest) }),
  'workspace.upload': (_, upload) => keepUpload(upload),
}
