import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'

/** Records are split into files of this size, since one file may not pass 8 MB. */
const FILE_BYTES = 5 * 2 ** 20

const idOf = (number: number): string => `E${String(number).padStart(3, '0')}`

const record = (number: number, remark: string): string => `## ${idOf(number)}

Date: 2026-01-01T10:00:00Z
Kind / scope: measurement
Requirements / test: REQ-001, TEST-001
Claim: The rail stays in its band under load, as in ${idOf(Math.max(1, number - 1))}.${remark}
Method: The validation procedure in [the state](../STATE.md), run by \`benchgate run\`.
Result: PASS

| Reading | Value | Limit | Verdict |
| --- | --- | --- | --- |
| psu.rail | 3.301 V | 3.3 V ± 2 % | PASS |

`

/** Writes about so many bytes of E records, each with the remark in its claim, and gives their number. */
export function writeRecords(root: string, bytes: number, remark = ''): number {
  mkdirSync(path.join(root, 'records'), { recursive: true })
  let count = 0
  for (let left = bytes; left > 0; left -= FILE_BYTES) {
    let text = ''
    while (text.length < Math.min(left, FILE_BYTES)) text += record(++count, remark)
    writeFileSync(path.join(root, 'records', `RECORDS-${left}.md`), text)
  }
  return count
}
