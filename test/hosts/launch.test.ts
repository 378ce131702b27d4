import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { STARTED_MESSAGE } from '../../src/main/hosts/electron/channels'
import { findRuntime, launchWindow } from '../../src/main/hosts/electron/launch'
import { needs } from '../support/needs'

let root: string
beforeEach(async () => {
  root = await mkdtemp(path.join(tmpdir(), 'benchgate-launch-'))
  vi.stubEnv('ELECTRON_OVERRIDE_DIST_PATH', root)
  vi.stubEnv('DISPLAY', 'unused')
})
afterEach(async () => {
  vi.unstubAllEnvs()
  await rm(root, { recursive: true })
})

const launch = (...args: string[]) => launchWindow({ root, version: '0' }, args)
const runtime = (code: string, mode = 0o755) =>
  writeFile(path.join(root, 'electron'), `#!${process.execPath}\n${code}`, { mode })

test('a missing runtime is named', async () => {
  expect(await launch()).toEqual({ unavailable: 'no Electron runtime' })
})

test("the packaged command on Windows, which is plain Node, finds the app's executable", async () => {
  const app = path.join(root, 'resources', 'app')
  expect(await findRuntime(app)).toBeNull()
  await writeFile(path.join(root, 'Benchgate.exe'), '')
  expect(await findRuntime(app)).toBe(path.join(root, 'Benchgate.exe'))
})

describe(...needs('with a runtime', 'posix'), () => {
  test('a missing display is named where one is needed', async () => {
    await runtime(`process.send('${STARTED_MESSAGE}')`)
    vi.stubEnv('DISPLAY', '')
    vi.stubEnv('WAYLAND_DISPLAY', '')
    expect(await launch()).toEqual(process.platform === 'darwin' ? { exitCode: 0 } : { unavailable: 'no display' })
  })

  test('one that dies before its window opens is unavailable, with its own complaint', async () => {
    await runtime(`console.error('[1:0101/ERROR:x.cc(1)] Missing X server'); process.exit(1)`)
    expect(await launch()).toEqual({ unavailable: 'the Electron runtime cannot start: Missing X server' })
  })

  test('one that cannot be run is unavailable', async () => {
    await runtime('', 0o644)
    expect(await launch()).toEqual({ unavailable: expect.stringContaining('EACCES') })
  })

  test('one that started gets the arguments, and gives its exit code', async () => {
    vi.stubEnv('ELECTRON_RUN_AS_NODE', '1')
    await runtime(`
      const seen = [...process.argv.slice(2), process.env.ELECTRON_RUN_AS_NODE]
      require('fs').writeFileSync(__dirname + '/seen', JSON.stringify(seen))
      process.send('${STARTED_MESSAGE}', () => process.exit(1))`)
    expect(await launch('my board')).toEqual({ exitCode: 1 })
    const flags = process.getuid() === 0 ? ['--no-sandbox'] : []
    expect(JSON.parse(await readFile(path.join(root, 'seen'), 'utf8'))).toEqual([root, ...flags, 'my board', null])
  })
})
