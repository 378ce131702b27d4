import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { inRoot } from '../../scripts/programs.js'
import { PATIENCE } from '../../src/main/hosts/web/serve'
import { SimulatedBench } from '../../src/main/simulators/bench'
import { ADDRESS, cleanEnvironment, GRAPHICAL, watch } from '../hosts/process'
import { serveInstrument } from '../support/instrument'
import { lacks } from '../support/needs'
import { expect, type Launched, test as base } from './support/launch'

const REPORT = `# Report

## Physical validation procedure

1. Switch on.

   \`\`\`bench
   - { set: psu.output, to: on }
   \`\`\`

2. Look at the board.
`

/** Calls the API from the page, over what its host provides. */
async function call({ page, host, app }: Launched, method: string, params = {}) {
  const secret = app ? null : ADDRESS.exec(host.output())[0].split('#')[1]
  const reply = await page.evaluate(
    ([secret, method, params]) => {
      if (!secret) return window.benchgate.invoke(method, params)
      const socket = new WebSocket(`ws://${location.host}/socket?secret=${secret}`)
      socket.onopen = () => socket.send(JSON.stringify({ id: 1, method, params }))
      return new Promise((resolve) => {
        socket.onmessage = ({ data }) => JSON.parse(data).reply && resolve(JSON.parse(data).reply)
      }).finally(() => socket.close())
    },
    [secret, method, params],
  )
  expect(reply).toMatchObject({ ok: true })
  return reply.value
}

const test = base.extend<{ scratch: string; live: Launched & { bench: SimulatedBench; switched(): string[] } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  scratch: async ({}, use) => {
    const folder = await mkdtemp(path.join(tmpdir(), 'benchgate-hosts-'))
    await use(folder)
    await rm(folder, { recursive: true, force: true, maxRetries: 5 })
  },
  /** A console waiting at a manual step, with a supply on a pty switched on. */
  live: async ({ scratch, launch }, use, info) => {
    info.skip(...lacks('pty'))
    const bench = new SimulatedBench()
    const link = await bench.connect('supply')({ data: (bytes) => supply.say(bytes), lost() {} })
    const supply = serveInstrument((line) => void link.write(Buffer.from(`${line}\n`)))
    const psu = { profile: 'scpi-supply', serial: { path: supply.path, baud: 9600 } }
    await writeFile(path.join(scratch, 'bench.yaml'), JSON.stringify({ version: 1, devices: { psu } }))
    await mkdir(path.join(scratch, 'outputs'))
    await writeFile(path.join(scratch, 'outputs', 'REPORT.md'), REPORT)

    const launched = await launch(scratch)
    const { candidate } = await call(launched, 'gate.review')
    await call(launched, 'gate.approve', { candidate, operator: 'Operator', classes: ['read', 'write', 'actuate'] })
    await call(launched, 'run.start', { procedure: 'validation', attended: true })
    await expect.poll(async () => (await call(launched, 'workspace.state')).run?.prompt).toBeTruthy()
    const switched = () => supply.received.filter((line) => line.startsWith('OUTP '))
    expect(switched()).toEqual(['OUTP ON'])
    await use({ ...launched, bench, switched })
    supply.close()
  },
})

const ON_THEN_OFF = ['OUTP ON', 'OUTP OFF']

test.describe('the window', { tag: '@electron' }, () => {
  test('gives its page the bridge, and nothing of Node', async ({ launch }) => {
    const launched = await launch('demo')
    const seen = await launched.page.evaluate(() => ({
      bridge: Object.keys(window.benchgate),
      node: ['require', 'process', 'Buffer'].filter((name) => name in window),
    }))
    expect(seen).toEqual({ bridge: ['invoke', 'subscribe'], node: [] })
    const settings = await launched.app.evaluate(({ webContents }) =>
      webContents.getAllWebContents()[0].getLastWebPreferences(),
    )
    expect(settings).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })
    expect(await call(launched, 'desk.state')).toMatchObject({ nativeDialog: true })
  })

  test('saves the report as a PDF on either paper', async ({ launch }) => {
    const launched = await launch('demo')
    const filePath = path.join(launched.home, 'report.pdf')
    await launched.app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ filePath, canceled: false })
    }, filePath)
    for (const [paper, widthInPoints] of Object.entries({ A4: '59[456]', Letter: '612' })) {
      expect(await call(launched, 'desk.print', { scope: { of: 'counted' }, paper })).toMatchObject({ saved: filePath })
      expect(await readFile(filePath, 'latin1')).toMatch(new RegExp(`^%PDF[^]*/MediaBox \\[0 0 ${widthInPoints}`))
    }
    expect(await launched.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(1)
  })

  test('reaches no other page, file or permission', async ({ launch }) => {
    const { page, app } = await launch('demo')
    const requests = []
    const server = createServer((request, response) => response.end(String(requests.push(request.url)))).unref()
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const outside = `http://127.0.0.1:${server.address().port}/`
    const seen = await page.evaluate(async (outside) => {
      const fetched = await fetch(outside, { mode: 'no-cors' }).then(Boolean, () => false)
      const opened = window.open(outside) !== null
      const notifications = await Notification.requestPermission()
      location.href = outside
      await new Promise((resolve) => setTimeout(resolve, 500))
      return { fetched, opened, notifications, origin: location.origin }
    }, outside)
    expect(seen).toEqual({ fetched: false, opened: false, notifications: 'denied', origin: 'benchgate://console' })
    expect(requests).toEqual([])
    server.close()

    const statuses = await app.evaluate(({ net }) => {
      const names = ['index.html', '../main/cli.js', '..%2fmain%2fcli.js', '%2e%2e/main/cli.js']
      return Promise.all(names.map(async (name) => (await net.fetch(`benchgate://console/${name}`)).status))
    })
    expect(statuses).toEqual([200, 404, 404, 404])
  })

  test('takes no call from another window', async ({ launch }) => {
    const { app } = await launch('demo')
    const reply = await app.evaluate(
      async ({ BrowserWindow }, preload) => {
        const other = new BrowserWindow({ show: false, webPreferences: { preload } })
        await other.loadURL('benchgate://console/icon.svg')
        return other.webContents.executeJavaScript(`benchgate.invoke('desk.state', {})`)
      },
      inRoot('out', 'preload', 'index.cjs'),
    )
    expect(reply).toMatchObject({ ok: false, error: { code: 'refused' } })
  })

  test('keeps its preferences and size under BENCHGATE_HOME', async ({ launch }) => {
    const first = await launch('demo')
    await call(first, 'desk.prefer', { theme: 'dark', operator: 'Operator' })
    await first.closeWindow()
    const stored = JSON.parse(await readFile(path.join(first.home, 'window', 'preferences.json'), 'utf8'))
    expect(stored).toMatchObject({ version: 1, theme: 'dark', window: { maximized: false } })
    expect(await call(await launch('demo'), 'desk.state')).toMatchObject({ theme: 'dark', operator: 'Operator' })
  })
})

test('closing the window switches the supply off', async ({ live }) => {
  await live.closeWindow()
  expect(live.switched()).toEqual(ON_THEN_OFF)
})

test('a tab may reload, but once it is gone the supply is switched off', { tag: '@chromium' }, async ({ live }) => {
  await live.page.reload()
  await live.page.waitForTimeout(PATIENCE.graceMs + 1000)
  expect(live.switched()).toEqual(['OUTP ON'])
  await live.page.close()
  await expect.poll(live.switched).toEqual(ON_THEN_OFF)
  expect(live.host.child.exitCode).toBeNull()
})

test.describe('the supply is switched off', { tag: '@electron' }, () => {
  const repeat = (signal) => (live) => {
    const timer = setInterval(() => live.switched().length === 1 && live.host.child.kill(signal), 1)
    void live.host.exited.then(() => clearInterval(timer))
  }
  const endings: [string, number, (live: Launched) => unknown][] = [
    ['quitting', 0, ({ app }) => app.evaluate(({ app }) => void setImmediate(() => app.quit()))],
    ['SIGINT, however often it comes', 0, repeat('SIGINT')],
    ['SIGTERM', 0, ({ host }) => host.child.kill('SIGTERM')],
    ['an uncaught error', 1, ({ app }) => app.evaluate(() => void setImmediate(() => JSON.parse('{')))],
    [
      "the event that ends Windows's session",
      0,
      ({ app }) =>
        app.evaluate(({ BrowserWindow }) => {
          setImmediate(() => BrowserWindow.getAllWindows()[0].emit('query-session-end', { preventDefault() {} }))
        }),
    ],
  ]
  for (const [cause, exitCode, end] of endings) {
    test(`on ${cause}`, async ({ live }) => {
      await end(live)
      expect(await live.host.exited).toBe(exitCode)
      expect(live.switched()).toEqual(ON_THEN_OFF)
      expect(live.host.output()).not.toContain('Dialog:')
    })
  }

  test('when the page crashes, and the page comes back', async ({ live }) => {
    await live.app.evaluate(async ({ webContents }) => {
      const [contents] = webContents.getAllWebContents()
      const reloaded = new Promise((resolve) => contents.once('did-finish-load', resolve))
      process.kill(contents.getOSProcessId(), 'SIGKILL')
      await reloaded
    })
    expect(live.switched()).toEqual(ON_THEN_OFF)
  })

  test('or else a dialog names it', async ({ live }) => {
    live.bench.setFault('supply-stuck-on', true)
    await live.closeWindow()
    expect(live.host.output()).toMatch(/Dialog: The bench is not confirmed safe\. psu: /)
    expect(await live.host.exited).toBe(1)
  })
})

test.describe('benchgate --demo', () => {
  const start = (env) => watch(spawn(process.execPath, [inRoot('bin', 'benchgate.js'), '--demo'], { env }))

  test('with no runtime says so in a line, and serves the console', { tag: '@chromium' }, async ({ scratch }) => {
    const command = start({ ...cleanEnvironment(scratch), ELECTRON_OVERRIDE_DIST_PATH: scratch })
    try {
      const page = await fetch(await command.printed(ADDRESS))
      expect(await page.text()).toContain('<title>Benchgate</title>')
      expect(command.output().match(/^.*no Electron runtime.*$/gim)).toHaveLength(1)
    } finally {
      command.child.kill()
      await command.exited
    }
  })

  for (const signal of ['SIGINT', 'SIGKILL'] as const) {
    test(`closes its window in order on ${signal}`, { tag: '@electron' }, async ({ scratch }) => {
      test.skip(...lacks('electron', 'display', 'posix'))
      const command = start(cleanEnvironment(scratch, GRAPHICAL))
      const stored = path.join(scratch, 'window', 'preferences.json')
      await expect
        .poll(() => existsSync(path.dirname(stored)))
        .toBe(true)
        .finally(() => command.child.kill(signal))
      // The window shares the command's output, so this waits for both.
      await command.exited
      expect(JSON.parse(await readFile(stored, 'utf8'))).toHaveProperty('window')
      expect(command.output()).not.toMatch(ADDRESS)
    })
  }
})
