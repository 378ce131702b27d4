import { rmSync } from 'node:fs'
import net from 'node:net'
import { BEAT_MS, type GuardianOptions } from '../../bench/guardian-protocol'
import { watchHeartbeat } from './heartbeat'

const [script = '', role, given = ''] = process.argv.slice(1)

/** Leaves the guardian with no parent, so that what kills the owner's process tree does not find it. */
async function start(): Promise<void> {
  const { detach } = await import('../../system/spawn')
  detach([process.execPath, script, 'guard', given], [3, 'ignore', 'ignore'])
}

async function guard(options: GuardianOptions): Promise<void> {
  // A logout signals every process at once, and the owner may not live to finish its own ending.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {})
  if (process.platform !== 'win32') rmSync(options.address, { force: true })
  const server = net.createServer((socket) => socket.on('error', () => {}))
  server.on('error', () => {}).listen(options.address)
  const load = (): Promise<typeof import('./takeover')> => import('./takeover')
  // A short run is over before this, and does not pay for it.
  setTimeout(() => void load().catch(() => {}), BEAT_MS)
  try {
    const { cause, leases } = await watchHeartbeat(process.stdin)
    if (cause !== 'disarmed') await (await load()).takeOver(options, cause, leases)
  } finally {
    server.close()
  }
  process.exit(0)
}

void (role === 'start' ? start() : guard(JSON.parse(given) as GuardianOptions))
