import { writeSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { cleanups } from './gadgets'
import { SCENARIOS } from './scenarios'

const SCENARIO_DEADLINE_MS = 180_000

for (const [title, scenario] of Object.entries(SCENARIOS)) {
  const overdue = delay(SCENARIO_DEADLINE_MS).then(() => 'It did not end.')
  const outcome = await Promise.race([scenario().then(() => 'passed'), overdue]).catch((error) => error.stack)
  writeSync(1, `${JSON.stringify([title, outcome])}\n`)
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup()
}
// An exit would wait for the gadgets' threads, which are blocked in reads.
process.kill(process.pid, 'SIGKILL')
