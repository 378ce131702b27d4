import { once } from 'node:events'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { request } from 'node:http'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { WebSocket } from 'ws'
import { serve } from '../../src/main/hosts/web/serve'
import { MAX_MESSAGE_BYTES } from '../../src/shared/api'

async function served(patience = { graceMs: 500, pingMs: 60_000 }) {
  const root = await mkdtemp(path.join(tmpdir(), 'benchgate-web-'))
  await mkdir(path.join(root, 'out/renderer'), { recursive: true })
  await writeFile(path.join(root, 'out/renderer/index.html'), 'the page')
  await writeFile(path.join(root, 'out/private.txt'), 'private')
  const listeners = new Set<(update) => void>()
  const desk = {
    invoke: vi.fn(async (method, params) => ({ ok: true as const, value: { method, params } })),
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
    abandon: vi.fn(async () => {}),
    close: vi.fn(),
  }
  const installation = { root, version: '0' }
  const server = await serve(desk, { installation }, patience)
  onTestFinished(async () => {
    await server.close()
    await rm(root, { recursive: true })
  })
  const { port, hash, origin } = new URL(server.url)
  const secret = hash.slice(1)

  async function get(target: string, options = {}) {
    const [response] = await once(request({ host: '127.0.0.1', port, path: target, ...options }).end(), 'response')
    return { status: response.statusCode, headers: response.headers, body: await text(response) }
  }
  async function connect({ target = `/socket?secret=${secret}`, ...options } = {}) {
    const page = new WebSocket(`ws://127.0.0.1:${port}${target}`, { origin, ...options })
    await once(page, 'open')
    return page
  }
  return { desk, listeners, server, installation, port: Number(port), secret, get, connect }
}

const next = async (page: WebSocket) => JSON.parse((await once(page, 'message'))[0])

describe('files', () => {
  test('the page is served, and cannot be framed', async () => {
    const { status, body, headers } = await (await served()).get('/')
    expect([status, body]).toEqual([200, 'the page'])
    expect(headers).toMatchObject({
      'content-security-policy': "frame-ancestors 'none'",
      'x-content-type-options': 'nosniff',
    })
  })

  test.each(['/../private.txt', '/%2e%2e/private.txt', '/..%5cprivate.txt', '/%00', '/%E0%A4%A'])(
    '%s is not found',
    async (target) => expect((await (await served()).get(target)).status).toBe(404),
  )

  test('another host name or method is refused', async () => {
    const { get } = await served()
    expect((await get('/', { headers: { host: 'localhost.invalid' } })).status).toBe(403)
    expect((await get('/', { method: 'POST' })).status).toBe(405)
  })

  test('a port in use, a port that cannot be and a missing build are each named', async () => {
    const { desk, installation, port } = await served()
    await expect(serve(desk, { installation, port })).rejects.toMatchObject({
      code: 'input',
      message: `Port ${port} is in use.`,
    })
    await expect(serve(desk, { installation, port: 70_000 })).rejects.toThrow('Port 70000 cannot be used.')
    const unbuilt = { ...installation, root: path.join(installation.root, 'out') }
    await expect(serve(desk, { installation: unbuilt })).rejects.toMatchObject({ next: 'Run npm run build.' })
  })
})

describe('the socket', () => {
  test('carries calls and updates', async () => {
    const { connect, listeners } = await served()
    const page = await connect()
    page.send(JSON.stringify({ id: 7, method: 'desk.open', params: { path: 'µ' } }))
    expect(await next(page)).toEqual({
      id: 7,
      reply: { ok: true, value: { method: 'desk.open', params: { path: 'µ' } } },
    })
    for (const listener of listeners) listener({ topic: 'run', value: null })
    expect(await next(page)).toEqual({ update: { topic: 'run', value: null } })
    page.close()
    await expect.poll(() => listeners.size).toBe(0)
  })

  test('opens through a tunnel that ends on another port', async () => {
    const page = await (
      await served()
    ).connect({ origin: 'http://localhost:9000', headers: { host: 'localhost:9000' } })
    expect(page.readyState).toBe(WebSocket.OPEN)
  })

  test.each([
    ['no secret', { target: '/socket' }],
    ['a wrong secret', { target: '/socket?secret=guess' }],
    ['no origin', { origin: undefined }],
    ["another local server's page", { origin: 'http://127.0.0.1:1' }],
    ['a name pointed at this computer', { origin: 'http://site.invalid', headers: { host: 'site.invalid' } }],
  ])('is refused to %s', async (_title, options) => {
    const { connect, listeners } = await served()
    await expect(connect(options)).rejects.toThrow('403')
    expect(listeners.size).toBe(0)
  })

  test("is refused to another launch's secret", async () => {
    const [first, second] = [await served(), await served()]
    await expect(second.connect({ target: `/socket?secret=${first.secret}` })).rejects.toThrow('403')
  })

  test.each([
    ['broken JSON', () => '{', 1007],
    ['null', () => 'null', 1007],
    ['a request with no id', () => '{"method":"bench.stop","params":{}}', 1007],
    ['text that is not UTF-8', () => Buffer.from([0xff, 0xfe]), 1007],
    ['a message over the limit', () => Buffer.alloc(MAX_MESSAGE_BYTES + 1), 1009],
  ])('is closed by %s, which reaches nothing', async (_title, message, code) => {
    const { connect, desk } = await served()
    const [page, other] = [await connect(), await connect()]
    page.send(message(), { binary: false })
    expect((await once(page, 'close'))[0]).toBe(code)
    expect(desk.invoke).not.toHaveBeenCalled()
    other.send('{"id":1,"method":"desk.state","params":{}}')
    expect(await next(other)).toMatchObject({ id: 1 })
  })
})

describe('abandoning', () => {
  const PATIENCE = { graceMs: 500, pingMs: 60_000 }
  // vi.waitUntil would move the fake clock while it waits.
  const { setTimeout: realTimeout } = globalThis
  async function until(condition: () => boolean) {
    while (!condition()) await new Promise((resolve) => realTimeout(resolve, 5))
  }
  beforeEach(() => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] })
    return () => vi.useRealTimers()
  })

  test('waits for the last page, and a reload survives it', async () => {
    const { connect, desk, listeners } = await served(PATIENCE)
    const [first, second] = [await connect(), await connect()]
    first.close()
    await until(() => listeners.size === 1)
    vi.advanceTimersByTime(PATIENCE.graceMs)
    second.close()
    await until(() => listeners.size === 0)
    vi.advanceTimersByTime(PATIENCE.graceMs - 1)
    const reloaded = await connect()
    vi.advanceTimersByTime(PATIENCE.graceMs)
    expect(desk.abandon).not.toHaveBeenCalled()
    reloaded.close()
    await until(() => listeners.size === 0)
    vi.advanceTimersByTime(PATIENCE.graceMs)
    expect(desk.abandon).toHaveBeenCalledOnce()
  })

  test('follows a page that stops answering pings, and no other', async () => {
    const [live, dead] = [await served(PATIENCE), await served(PATIENCE)]
    const page = await live.connect()
    await dead.connect({ autoPong: false })
    for (let pings = 0; pings < 3; pings++) {
      vi.advanceTimersByTime(PATIENCE.pingMs)
      await once(page, 'ping')
      // The server answers this only after it has read the page's pong.
      page.ping()
      await once(page, 'pong')
    }
    await until(() => dead.listeners.size === 0)
    vi.advanceTimersByTime(PATIENCE.graceMs)
    expect(dead.desk.abandon).toHaveBeenCalledOnce()
    expect(live.desk.abandon).not.toHaveBeenCalled()
  })

  test('does not follow the closing of the server', async () => {
    const { connect, desk, server, listeners } = await served(PATIENCE)
    await Promise.all([once(await connect(), 'close'), server.close()])
    await until(() => listeners.size === 0)
    vi.advanceTimersByTime(PATIENCE.graceMs)
    expect(desk.abandon).not.toHaveBeenCalled()
  })
})
