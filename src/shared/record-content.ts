// What a record that Benchgate wrote says, read from its text. Recordings of every release are known by these words.
import MarkdownIt, { type Token } from 'markdown-it'
import type { Verdict } from './model/run'

const markdown = new MarkdownIt({ html: false })

export const RECORDING_CLAIM = 'A recording of'
export const NO_LIMIT = 'none'
export const FOUND = {
  inside: 'each sample inside',
  outside: 'OUTSIDE the limit',
  /** The limit was changed again before a sample came. */
  brief: 'no sample in this span',
}
/** The words of a Result that say that some of the time is not accounted for. */
const INCOMPLETE = /(rejected|gaps) [1-9]|was silent for|nothing could be read back|was cut short|, and tripped\./

/** All of it is plain text. */
export interface RecordContent {
  fields: Record<string, string>
  head: string[]
  rows: string[][]
}

export type Judged = Verdict | 'recorded'

/** A channel under one limit. A limit that was changed gives a row for each span. */
export interface RecordedChannel {
  name: string
  unit: string
  samples: number
  least: number | null
  greatest: number | null
  mean: number | null
  limit: string | null
  found: string
  /** In seconds from the start. Null for the whole recording. */
  span: [from: number, to: number] | null
  verdict: Judged
}

const wordsOf = ({ children }: Token): string =>
  (children ?? []).map(({ type, content }) => (type.endsWith('break') ? '\n' : content)).join('')

export function contentOf(text: string): RecordContent {
  const tokens = markdown.parse(text, {})
  const paragraph = tokens[tokens.findIndex(({ type }) => type === 'paragraph_open') + 1]
  // A formatter may have wrapped a field onto more lines.
  const lines = paragraph ? wordsOf(paragraph).split(/\n(?=[A-Z][a-z /]+:)/) : []
  const fields = lines.flatMap((line) => {
    const [, label, value = ''] = /^([^:]+):\s*(.*)$/s.exec(line) ?? []
    return label ? [[label, value.replaceAll('\n', ' ')]] : []
  })
  const table: string[][] = []
  for (const token of tokens) {
    if (token.type === 'table_close') break
    if (token.type === 'tr_open') table.push([])
    if (token.type === 'inline') table.at(-1)?.push(wordsOf(token))
  }
  const [head = [], ...rows] = table
  return { fields: Object.fromEntries(fields), head, rows }
}

export const isRecording = ({ fields }: RecordContent): boolean => fields.Claim?.startsWith(RECORDING_CLAIM) ?? false

/** None, if the record is no recording. */
export function channelsOf(content: RecordContent): RecordedChannel[] {
  const isWhole = !INCOMPLETE.test(content.fields.Result ?? '')
  const figure = (cell: string | undefined): number | null => (cell ? Number(cell) : null)
  return (isRecording(content) ? content.rows : []).map((row) => {
    const [name = '', unit = '', samples, least, greatest, mean, limit = NO_LIMIT, found = '', from, to] = row
    const inside = found === FOUND.inside && isWhole ? 'PASS' : 'INCONCLUSIVE'
    const judged = found.startsWith(FOUND.outside) ? 'FAIL' : inside
    return {
      name,
      unit,
      samples: Number(samples),
      least: figure(least),
      greatest: figure(greatest),
      mean: figure(mean),
      limit: limit === NO_LIMIT ? null : limit,
      found,
      span: from && to ? [Number(from), Number(to)] : null,
      verdict: limit === NO_LIMIT || found === FOUND.brief ? 'recorded' : judged,
    }
  })
}

/** The verdict of a recording, or of the results that a lease's command reported. Null for any other record. */
export function verdictOf(content: RecordContent): Judged | null {
  const result = content.fields.Result ?? ''
  if (!isRecording(content)) {
    const [, failed, missing] = /of which (\d+) failed and (\d+) were inconclusive\./.exec(result) ?? []
    return failed === undefined ? null : Number(failed) ? 'FAIL' : Number(missing) ? 'INCONCLUSIVE' : 'recorded'
  }
  const words = channelsOf(content).map(({ verdict }) => verdict)
  // A trip of the bench, or of a limit that an earlier release did not note, shows only in the Result.
  if (words.includes('FAIL') || /, (and tripped|outside) its limit of /.test(result)) return 'FAIL'
  if (words.includes('INCONCLUSIVE') || /nothing could be read back|, and tripped\./.test(result)) return 'INCONCLUSIVE'
  return words.includes('PASS') ? 'PASS' : 'recorded'
}
