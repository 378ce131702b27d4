import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { type Beat, BEAT_MS, FREEZE_BEATS } from '../../bench/guardian-protocol'

export interface HeartbeatEnd {
  cause: 'disarmed' | 'died' | 'froze'
  leases: Beat['leases']
}

/**
 * Listens to the owner until there is something to do. Its end of the line closes when it dies, which a pid could not
 * show. Silence is counted in this process's own beats, and never by a clock: both stand still while the computer sleeps.
 */
export function watchHeartbeat(line: Readable): Promise<HeartbeatEnd> {
  return new Promise((resolve) => {
    let leases: Beat['leases'] = []
    let missed = 0
    let lastMs = Date.now()
    const end = (cause: HeartbeatEnd['cause']): void => {
      clearInterval(timer)
      resolve({ cause, leases })
    }
    const timer = setInterval(() => {
      // After a sleep, or a stall of the whole computer, the owner gets its full time again.
      missed = Date.now() - lastMs > 3 * BEAT_MS ? 0 : missed + 1
      lastMs = Date.now()
      if (missed > FREEZE_BEATS) end('froze')
    }, BEAT_MS)
    const lines = createInterface({ input: line })
    lines.on('error', () => end('died')).on('close', () => end('died'))
    lines.on('line', (text) => {
      // A kill can cut the last line short.
      if (!text.endsWith(']}')) return
      const beat = JSON.parse(text) as Beat
      missed = 0
      leases = beat.leases
      if (!beat.armed) end('disarmed')
    })
  })
}
