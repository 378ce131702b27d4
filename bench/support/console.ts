// A `benchgate serve`, driven as its page drives it.
import { spawn } from 'node:child_process'
import type { Bridge } from '../../src/shared/api'
import { call } from '../../src/shared/call'
import { ADDRESS, cleanEnvironment, watch } from '../../test/hosts/process'
import { connectPage } from '../../test/support/page'
import { BENCHGATE, home } from './stream'

type Arrival = () => Promise<string>

export async function withConsole<T>(root: string, use: (page: Bridge, pid: number) => Promise<T>): Promise<T> {
  const host = watch(spawn(process.execPath, [BENCHGATE, 'serve', root], { env: cleanEnvironment(home) }))
  try {
    return await use(await connectPage(await host.printed(ADDRESS)), host.child.pid)
  } finally {
    host.child.kill()
    await host.exited
  }
}

export async function timeStop(page: Bridge, nextArrival: Arrival): Promise<number> {
  const pressedMs = performance.timeOrigin + performance.now()
  const [, arrivedMs] = await Promise.all([call(page, 'bench.stop', {}), nextArrival()])
  return Number(arrivedMs) - pressedMs
}
