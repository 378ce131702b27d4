import type { Params } from '../../../shared/api'
import type { Entry, EVIDENCE_CALLS, EvidencePage, EvidenceResults } from '../../../shared/model/evidence'
import { select } from '../../evidence/entries'
import { rememberSame } from '../../system/memo'
import { inWorker } from '../../system/worker'
import type { Workspace } from '../../workspace/read'
import type { Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { toParcel } from '../core/parcels'
import { openCatalogue, type Opening, openingOf } from './catalogue'
import { readTrends } from './trends'

/** Drawing thousands of links or options would hold up the page, and its Stop button. */
const MAX_LINKS = 50
const MAX_CHOICES = 200
const OF_EACH_RUN = /\/(run\.json|readings\.csv)$/

const overviewOf = rememberSame(({ reading }: Workspace, entries: Entry[]) => {
  const found = (of: (entry: Entry) => string | null | undefined): string[] => {
    const values = new Set<string>()
    for (const entry of entries) {
      const value = of(entry)
      if (value && values.add(value).size === MAX_CHOICES) break
    }
    return [...values]
  }
  const borne = reading.requirements.filter(({ id }) => entries.some(({ requirements }) => requirements.includes(id)))
  const choices = {
    kind: found(({ kind }) => kind).sort(),
    verdict: found(({ verdict }) => verdict).sort(),
    requirement: borne.map(({ id }) => id).sort(),
    candidate: found(({ run }) => run?.candidate),
    unit: found(({ run }) => run?.serial).sort(),
    lot: found(({ run }) => run?.lot).sort(),
  }
  const mentioned = reading.evidence.map(({ mentions }) => mentions)
  const namedIn = reading.requirements.map(({ id, evidence }) => {
    const cited = new Set(evidence)
    const naming = reading.evidence.filter(({ id: other }, at) => mentioned[at]?.includes(id) && !cited.has(other))
    const ids = naming.slice(-MAX_LINKS).map((record) => record.id)
    return [id, { ids, older: naming.length - ids.length }] as const
  })
  return { choices, namedIn: Object.fromEntries(namedIn) }
})

function pageOf(all: Entry[], params: Params<'evidence.page'>): Pick<EvidencePage, 'entries' | 'counts'> {
  const { most, comparedWith } = params
  const hasFile = ({ record }: Entry): boolean =>
    comparedWith === undefined || !!record?.files.some((file) => file === comparedWith || !OF_EACH_RUN.test(file))
  const counts = { all: 0, runs: 0, E: 0, D: 0, H: 0 }
  const entries = select(all, params).filter((entry) => {
    if (!hasFile(entry)) return false
    counts.all += 1
    const amongRuns = entry.run !== null && ++counts.runs <= most
    const amongRecords = entry.record !== null && ++counts[entry.id[0] as 'E' | 'D' | 'H'] <= most
    return amongRuns || amongRecords || (!!comparedWith && !!entry.record?.files.includes(comparedWith))
  })
  return { entries, counts }
}

const worker = inWorker({
  async parcelOfPage(params: Params<'evidence.page'>, ...opening: Opening) {
    const { workspace, entries } = await openCatalogue(...opening)
    return toParcel<EvidencePage>({ ...pageOf(entries, params), ...overviewOf(workspace, entries) })
  },

  async parcelOfRecord(id: string, ...opening: Opening) {
    const { workspace, entries } = await openCatalogue(...opening)
    const { record = null, run = null } = entries.find((entry) => entry.id === id) ?? {}
    const related = record?.mentions.filter((other) => workspace.recordsById.has(other)) ?? []
    return toParcel<EvidenceResults['evidence.record']>({ record, run, related })
  },

  parcelOfRuns: async (...opening: Opening) =>
    toParcel((await openCatalogue(...opening)).runs.map(({ summary }) => summary).reverse()),
})

export const EVIDENCE_HANDLERS: Handlers<keyof typeof EVIDENCE_CALLS, { core: Core }> = {
  'evidence.page': ({ core }, params) => worker.parcelOfPage(params, ...openingOf(core)),
  'evidence.record': ({ core }, { id }) => worker.parcelOfRecord(id, ...openingOf(core)),
  'evidence.trends': ({ core }, params) => readTrends(params, ...openingOf(core)),
  'evidence.runs': ({ core }) => worker.parcelOfRuns(...openingOf(core)),
}
