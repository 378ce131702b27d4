import { contentOf, isRecording, type Judged, type RecordContent, verdictOf } from '../../../shared/record-content'
import type { EventOf } from '../../ledger/events'

/** A recording, a lease, an import or a finding: a signed record that belongs to no run. */
export interface OtherRecord extends RecordContent {
  id: string
  verdict: Judged | null
  simulated: boolean
  /** Null where it names none, as an import does not. */
  candidate: string | null
  files: string[]
}

export function otherRecord({ record: id, artifacts }: EventOf<'evidence'>, text: string): OtherRecord {
  const content = contentOf(text)
  const { 'Kind / scope': kind = '', Configuration: configuration = '' } = content.fields
  return {
    ...content,
    id,
    verdict: verdictOf(content),
    simulated: kind.startsWith('simulation'),
    candidate: /^candidate ([\da-f]{64})/.exec(configuration)?.[1] ?? null,
    files: artifacts.map(({ path }) => path),
  }
}

export function titleOf(record: OtherRecord): string {
  const { Claim: claim, Method: method, 'Kind / scope': kind = '' } = record.fields
  return (isRecording(record) || !record.verdict ? claim : method) ?? method ?? kind
}

/** Why a record failed, in a line. */
export function shortfallOf(record: OtherRecord): string {
  return (record.fields.Result ?? '').replace(/^(FAIL|INCONCLUSIVE)\. /, '')
}
