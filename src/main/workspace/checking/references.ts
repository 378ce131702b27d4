import type { Problem, Requirement, WorkspaceReading } from '../../../shared/model/workspace'
import { rememberSame } from '../../system/memo'
import { isRecord, isRequirement, mentionsIn, numberOf } from '../ids'
import { type Block, type Doc, perDoc, proseBlocks, textOf } from '../markdown/document'
import { keptPerDoc } from '../markdown/full-files'
import { blankCode } from '../markdown/inline'
import { linksIn } from '../markdown/links'
import { problem } from '../markdown/load'
import type { Workspace } from '../read'
import { archivedIds, layoutOf } from '../reading/records'

interface Reference {
  id: string
  line: number
  /** Inside a range or a code span, where it need not be an id that exists. */
  loose: boolean
  /** The ids of the record that it stands in. */
  within: string[]
}

function referencesIn(doc: Doc, blocks: Block[], within: string[]): Reference[] {
  return proseBlocks(blocks).flatMap((block) => {
    const text = textOf(doc, block)
    const words = blankCode(text)
    let [line, lineEnd] = [block.start, doc.visible[block.start]?.length ?? 0]
    return mentionsIn(text).map(({ id, index, implied }) => {
      while (index > lineEnd) lineEnd += 1 + (doc.visible[++line]?.length ?? 0)
      return { id, line, loose: implied || words[index] === ' ', within }
    })
  })
}

const inDocument = perDoc((doc) => referencesIn(doc, doc.blocks, []))

/** Outside its records, a records file explains how ids are written. Only its tables and lists refer to any. */
const findInRecords = perDoc((doc): Reference[] => {
  const { entries, loose } = layoutOf(doc)
  const index = loose.filter(({ type }) => type === 'table' || type === 'list')
  return [
    ...entries.flatMap(({ blocks, ids }) => referencesIn(doc, blocks, ids)),
    ...referencesIn(doc, index, []).map((reference) => ({ ...reference, loose: true })),
  ]
})

const inRecords = keptPerDoc('references', findInRecords)

/** The ids that a document refers to, and those among its references that must exist. */
function idsOf(doc: Doc, references: Reference[]): { referred: string[]; needed: string[] } {
  const anchors = linksIn(doc).map(({ anchor }) => anchor.split('-')[0]?.toUpperCase() ?? '')
  const referring = references.filter(
    ({ id, within }) => !within.includes(id) || within.some((other) => !other.startsWith('E')),
  )
  const needing = references.filter(({ id, loose, within }) => !loose && !within.includes(id))
  return {
    referred: [...new Set([...anchors, ...referring.map(({ id }) => id)])],
    needed: [...new Set(needing.map(({ id }) => id))],
  }
}

const idsInDocument = perDoc((doc) => idsOf(doc, inDocument(doc)))
const idsInRecords = keptPerDoc('ids', (doc) => idsOf(doc, findInRecords(doc)))

/** Newer evidence takes the place of older in a requirement's row, which leaves the older uncited and in order. */
function checkUncited(
  { evidence, requirements }: WorkspaceReading,
  referred: ReadonlySet<string>,
  signed: ReadonlySet<string>,
): Problem[] {
  const uncited = evidence.filter(({ id }) => !signed.has(id) && !referred.has(id))
  return uncited.flatMap(({ id, mentions, source }): Problem[] => {
    const later = (rows: Requirement[]): string[] =>
      rows.flatMap((row) => row.evidence).filter((other) => numberOf(other) > numberOf(id))
    const successors = later(requirements.filter((row) => [row.id, ...row.tests].some((own) => mentions.includes(own))))
    if (successors.some((other) => signed.has(other))) return []
    const displaced = successors.length > 0 || later(requirements).some((other) => signed.has(other))
    const message = `Nothing refers to ${id}. Cite it in STATE.md, the report or a later record.`
    return [{ ...source, severity: displaced ? 'warning' : 'error', rule: 'unreferenced-evidence', message }]
  })
}

function checkPasses({ reading, docs }: Workspace, isDefined: (id: string) => boolean): Problem[] {
  const files = docs.state ? linksIn(docs.state).filter(({ file }) => !/^(project|state)\.md$/i.test(file)) : []
  const linking = new Set(files.map(({ line }) => line + 1))
  return reading.requirements.flatMap(({ id, status, evidence, source }): Problem[] => {
    const backed = evidence.length ? evidence.some(isDefined) : linking.has(source.line)
    if (status !== 'PASS' || backed) return []
    const message = `${id} is PASS, but its row names no evidence that exists. Cite an E record, or make it UNTESTED.`
    return [{ ...source, severity: 'error', rule: 'pass-without-evidence', message }]
  })
}

function findFaults(
  workspace: Workspace,
  signed: ReadonlySet<string>,
  removed: ReadonlySet<string>,
  ...all: Doc[]
): Problem[] {
  const { reading, docs, recordsById } = workspace
  const others = new Set([...reading.requirements.map(({ id }) => id), ...docs.records.flatMap(archivedIds)])
  const isDefined = (id: string): boolean => recordsById.has(id) || others.has(id)
  const lasts = [reading.evidence, reading.decisions, reading.humanInputs].map((kind) => kind.at(-1)?.id ?? '')
  const highest = Math.max(...lasts.map(numberOf))
  // H264 and D435 are products. A record's id is padded with zeros, or near those in use.
  const looksOurs = (id: string): boolean => isRecord(id) && (id[1] === '0' || numberOf(id) <= highest + 20)
  const cited = new Set(reading.requirements.flatMap(({ evidence }) => evidence))
  const referred = new Set(cited)
  const problems: Problem[] = []
  for (const doc of all) {
    if (doc === docs.agents) continue
    const isRecords = docs.records.includes(doc)
    const ids = isRecords ? idsInRecords(doc) : idsInDocument(doc)
    for (const id of ids.referred) referred.add(id)
    const isOurs = (id: string): boolean =>
      isRequirement(id) || looksOurs(id) || (doc === docs.state && cited.has(id) && /^E\d{3}$/.test(id))
    const broken = new Set(ids.needed.filter((id) => !isDefined(id) && !removed.has(id) && isOurs(id)))
    if (broken.size === 0) continue
    for (const { id, line, loose, within } of isRecords ? inRecords(doc) : inDocument(doc)) {
      if (loose || !broken.has(id)) continue
      // Records are never rewritten, so they may name a retired requirement, or quote a person or a device.
      const quoted = isRecords && (isRequirement(id) || within.some((own) => own.startsWith('H') || signed.has(own)))
      const certain =
        !quoted && (isRecords || doc === docs.state || doc === docs.report || doc === docs.project || isRequirement(id))
      const where = isRequirement(id) ? 'in neither STATE.md nor PROJECT.md' : 'not a record under records/'
      problems.push(problem(certain ? 'error' : 'warning', 'broken-id', doc, line, `${id} is ${where}.`))
    }
  }
  return [...problems, ...checkUncited(reading, referred, signed), ...checkPasses(workspace, isDefined)]
}

export const checkReferences = rememberSame(findFaults)
