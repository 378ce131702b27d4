// `npm run soak:faults [-- TEXT...]`: puts each known fault into a bundle, and reports whether the histories find it.
import { FAULTS } from '../test/histories/faults'
import { batchesOf, playBatches, withBundle } from './players'

const HISTORIES = 20_000
/** Any other error would show only that the edit no longer fits the code around it. */
const RULE = /^(Rule \d|Trip|Loss|Start|Sound|One state|Ending|Unit|Place):/

async function search(script: string): Promise<{ played: number; message: string }> {
  const batches = [...batchesOf(HISTORIES, 1)].map((batch) => ({ ...batch, bail: true }))
  let played = 0
  for await (const { count, breaches } of playBatches(script, batches.values())) {
    played += count
    if (breaches[0]) return { played, message: breaches[0].message }
  }
  return { played, message: '' }
}

const texts = process.argv.slice(2)
for (const [name, edits] of Object.entries(FAULTS)) {
  if (texts.length && !texts.some((text) => name.includes(text))) continue
  const { played, message } = await withBundle(edits, search)
  const found = RULE.test(message)
  console.log(`${found ? 'Found ' : 'MISSED'} ${name}, after ${played} histories. ${message}`)
  if (!found) process.exitCode = 1
}
