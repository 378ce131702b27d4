import type { Params, Results } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { USUAL_FORMATS } from '../../../shared/model/export'
import type { HISTORY_CALLS } from '../../../shared/model/history'
import { FORMATS } from '../../evidence/export/formats'
import { EXPORT_FOLDER, mergeHistories } from '../../evidence/merge/merge'
import { verify } from '../../evidence/verify'
import { appendRecord } from '../../workspace/edit'
import { reconcileStatuses } from '../approval/approval'
import type { Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { exportEvidence } from '../evidence/export'

function requireQuiet(core: Core): void {
  core.bench.requireFree()
  if (core.ledger.failure) throw core.ledger.failure
  if (core.loop.active) throw new BenchError('busy', 'The loop is working on the project.', 'Stop it first.')
}

function merge(core: Core, { operator }: Params<'history.merge'>): Promise<Results['history.merge']> {
  return core.change(async () => {
    requireQuiet(core)
    const { station, site, ledger } = core
    await ledger.publish()
    const entries = ledger.entries.length
    const merged = await mergeHistories(station.key.public.fingerprint, site, async (done) => {
      // The mirrors have been settled by now, and the entry must come after all that they hold.
      await core.history.follow()
      await ledger.append({ type: 'merge', operator, ...done })
    })
    await core.history.follow()
    if (ledger.excerpt.used) await ledger.acknowledge()
    await ledger.republish()
    await reconcileStatuses(core)
    await ledger.publish()
    const format = USUAL_FORMATS.filter((each) => merged.settled.includes(EXPORT_FOLDER + FORMATS[each].name))
    if (format.length) await exportEvidence(core, { format })
    const changed = ledger.entries.length > entries || merged.settled.length + merged.restored.length > 0
    return { changed, ...merged }
  })
}

function remove(core: Core, params: Params<'history.remove'>): Promise<Results['history.remove']> {
  const { operator, reason } = params
  return core.change(async () => {
    requireQuiet(core)
    const { station, site, ledger } = core
    await ledger.publish()
    const { missing } = await verify(station, site)
    const removed = params.missing.map(({ entry, text, files }) => {
      const found = missing.find((each) => each.entry === entry)
      if (found?.text === text && found.files.join('\n') === files.join('\n')) return found
      throw new BenchError('refused', 'What is missing has changed since it was shown.', 'Verify again, and look.')
    })
    const told = removed.map(({ id, text, files, effect }) => {
      const what = [...(text ? ['the record'] : []), ...(files.length ? [`${files.length} of its files`] : [])]
      return `${id}: ${what.join(' and ')}. ${effect}`
    })
    const { id: record } = await appendRecord(site, 'H', [
      ['Timestamp', new Date().toISOString()],
      ['Type', 'override'],
      ['Source', `${operator}, in Benchgate`],
      ['Human input', `"${reason}"`],
      ['Interpretation / change', `Removed on purpose. ${told.join(' ')}`],
    ])
    await ledger.commit({
      type: 'removal',
      operator,
      reason,
      removed: removed.map(({ entry, id, text, files }) => ({ record: entry, id, text, files })),
    })
    await reconcileStatuses(core)
    return { removed: removed.map(({ id }) => id), record }
  })
}

export const HISTORY_HANDLERS: Handlers<keyof typeof HISTORY_CALLS, { core: Core }> = {
  'history.merge': ({ core }, params) => merge(core, params),
  'history.remove': ({ core }, params) => remove(core, params),
}
