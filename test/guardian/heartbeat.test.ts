import { existsSync } from 'node:fs'
import path from 'node:path'
import { PassThrough } from 'node:stream'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { attach } from '../../src/main/hosts/attach'
import { watchHeartbeat } from '../../src/main/hosts/guardian/heartbeat'
import { inhibitSleep } from '../../src/main/system/awake'
import { call } from '../../src/shared/call'
import { needs } from '../support/needs'
import { layOut, POWER_ON, until } from '../support/rig'
import { scratch } from '../support/scratch'

test('silence counts only while the computer is awake, and from the last beat', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const line = new PassThrough()
  let cause = null
  void watchHeartbeat(line).then((vigil) => (cause = vigil.cause))
  await vi.advanceTimersByTimeAsync(14_000)
  line.write('{"armed":true,"leases":[]}\n')
  await new Promise(setImmediate)
  await vi.advanceTimersByTimeAsync(14_000)
  vi.setSystemTime(Date.now() + 8 * 3600_000)
  await vi.advanceTimersByTimeAsync(15_000)
  expect(cause).toBe(null)
  await vi.advanceTimersByTimeAsync(2000)
  expect(cause).toBe('froze')
})

test("the system's inhibitor is held until it is let go", async () => {
  const file = path.join(scratch(), 'held')
  const script = `fs.writeFileSync(process.argv[1], ''); process.stdin.resume().on('end', () => fs.rmSync(process.argv[1]))`
  const release = inhibitSleep([process.execPath, '-e', script, file])
  await until(() => existsSync(file))
  release()
  await expect.poll(() => existsSync(file), { timeout: 20_000 }).toBe(false)
})

describe(...needs('a run', 'pty'), () => {
  test('on a simulator keeps the computer awake until its end, and starts no guardian', async () => {
    const bench = 'version: 1\ndevices:\n  psu: { profile: scpi-supply, simulator: supply }\n'
    const { root, home } = layOut({ steps: [POWER_ON, 'Look.'], files: { 'bench.yaml': bench } })
    const started = path.join(home, 'started')
    const guardian = path.join(
      scratch({ 'guardian.cjs': `require('fs').writeFileSync(${JSON.stringify(started)}, '')` }),
      'guardian.cjs',
    )
    let holds = 0
    const stayAwake = () => (holds++, () => void holds--)
    const resources = path.join(import.meta.dirname, '../../resources')
    const workspace = await attach(root, { resources, home, guardian, stayAwake, use: 'run' })
    onTestFinished(async () => void (await workspace.close('closed')))
    const { candidate } = await call(workspace, 'gate.review', {})
    await call(workspace, 'gate.approve', { candidate, operator: 'A', classes: ['read', 'write', 'actuate'] })
    expect(holds).toBe(0)
    const { id } = await call(workspace, 'run.start', { procedure: 'validation', attended: true })
    await until(async () => (await call(workspace, 'run.read', { id })).prompt)
    expect([holds, (await call(workspace, 'workspace.state', {})).bench.state]).toEqual([1, 'LIVE'])
    await call(workspace, 'bench.stop', {})
    expect([holds, existsSync(started)]).toEqual([0, false])
  })
})
