import type { Filter } from '../../../shared/model/evidence'
import type { ProjectState } from '../../../shared/model/project'
import { isTraffic } from '../../../shared/model/lease'
import { isCapture } from '../../../shared/model/capture'
import { isTable } from '../../../shared/model/table'
import type { WorkspaceRecord } from '../../../shared/model/workspace'
import { firstWords } from '../../markdown/tree'

/** How many of a list are shown at first, and added each time. */
export const PAGE = 50

export const isFiltered = (filter: Filter): boolean => Object.values(filter).some(Boolean)

/** Changes whenever a page of the evidence may have. */
export const revisionOf = ({ records, runCount, runs, requirements }: ProjectState): string =>
  [records.revision, runCount, runs[0]?.id, ...requirements.flatMap(({ tests, evidence }) => [tests, evidence])].join()

/** The labels of the fields that may hold a record's point, the likeliest first. */
const POINTS = [/^(claim|decision|human input)/i, /^method/i, /^result/i, /^(?!date|time|kind|type)/i]

/** A line that says what a record is about: its title, or else the field that holds its point. */
export function gist({ title, fields, text }: WorkspaceRecord): string {
  const entries = Object.entries(fields)
  const [field] = POINTS.flatMap((point) => entries.find(([label, value]) => value && point.test(label))?.[1] ?? [])
  return firstWords(title || field || text.slice(text.indexOf('\n') + 1))
}

/** A record's Markdown below its heading, with the labels of its fields in bold. */
export function bodyOf({ text, fields }: WorkspaceRecord): string {
  const body = text.split('\n').slice(1).join('\n')
  return body.replace(/^([^:\n]+): /gm, (whole, label: string) =>
    Object.hasOwn(fields, label) ? `**${label}:** ` : whole,
  )
}

/** The files of a record that can be charted. A capture stands for the CSV that was made from it. */
export function chartable({ files }: Pick<WorkspaceRecord, 'files'>): string[] {
  const captures = files.filter(isCapture)
  return [
    ...captures,
    ...files.filter((file) => isTable(file) && !isTraffic(file) && !captures.includes(file.replace(/csv$/i, 'arrows'))),
  ]
}
