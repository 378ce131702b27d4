import { afterSafeList } from '../gate/unit'
import type { Log } from '../ledger/state'
import { atMost, sleep } from '../system/time'
import type { Bench } from './bench'
import { secureInOrder } from './ending'
import { findDeviceOf, labelOfOutput, type Output } from './outputs/output'

/** After a kill, a port may still be closing, and a device may hold half a line or owe a reply. */
const PAUSES_MS = [0, 200, 1000, 3000]
const DISK_WAIT_MS = 3000

function isGuarded(output: Output): boolean {
  const device = findDeviceOf(output)
  return output.state === 'UNKNOWN' && device?.guardian === true && device.connection.kind !== 'simulator'
}

/** The guardian's ending, for what a dead owner left armed. A device is tried again only if it could not be reached. */
export async function rescue(bench: Bench, log: Log, cause: 'died' | 'froze'): Promise<void> {
  const { broker, outputs } = bench
  const own = bench.covered.due('all').filter((output) => outputs.isOwn(output) && output.interrupted)
  let due = own.filter(isGuarded)
  if (due.length) void log.note({ type: 'guardian', cause, devices: due.map(labelOfOutput) })
  for (const pauseMs of PAUSES_MS) {
    if (due.length && pauseMs) await sleep(pauseMs, null, broker.clock)
    const tries = secureInOrder(broker, due, { finish: null, leased: () => null }).map(async ({ output, secured }) => {
      const { condition, log: sent, reached } = await secured
      if (!reached && pauseMs !== PAUSES_MS.at(-1)) return [output]
      const found = condition.state === 'SAFE' ? { ...condition, detail: 'Read back by the guardian.' } : condition
      // Nobody watched the link meanwhile, so the board may have been changed.
      bench.covered.settle(
        output,
        findDeviceOf(output)?.underTest ? afterSafeList(labelOfOutput(output), output, true, found) : found,
        sent,
      )
      return []
    })
    due = (await Promise.all(tries)).flat()
  }
  for (const output of own) outputs.change(output, { guardian: null })
  await atMost(DISK_WAIT_MS, outputs.save(), broker.clock)
  await bench.closeLinks()
}
