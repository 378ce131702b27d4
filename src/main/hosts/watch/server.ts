import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import type { Bridge, Reply } from '../../../shared/api'
import { call, toReply } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import type { WatcherResults } from '../../../shared/model/remote'
import { atMost } from '../../system/time'
import type { Installation } from '../host'
import { isOwnPage } from '../web/access'
import { builtFiles, listen, onlyAtLoopback } from '../web/local'
import { Feed } from './feed'

const PAGE = 'watch.html'
const ASSET = /^\/assets\/[\w-][\w.-]*$/
const MAX_CALL_BYTES = 1024
/** A Stop ends the command that serves this address, whose exit waits no longer than this for the answer to leave. */
const LAST_ANSWER_MS = 1000
const callSchema = z.object({ method: z.string() })

type Allowed = { [M in keyof WatcherResults]: () => Promise<WatcherResults[M]> }

/** All that a watcher may do. None of them takes anything from the request. */
const allowedCalls = (source: Bridge, feed: Feed): Allowed => ({
  'watch.state': () => feed.read(),
  'bench.stop': async () => ({ state: (await call(source, 'bench.stop', {})).state }),
})

async function methodOf(request: IncomingMessage): Promise<string | undefined> {
  if (!(Number(request.headers['content-length']) <= MAX_CALL_BYTES)) return undefined
  return callSchema.safeParse(await json(request).catch(() => null)).data?.method
}

function answer(allowed: Allowed, method: string | undefined): Promise<Reply> {
  return toReply(() => {
    if (method && Object.hasOwn(allowed, method)) return allowed[method as keyof Allowed]()
    throw new BenchError('refused', 'This address can only watch and press Stop.', 'Use the console at the bench.')
  })
}

/**
 * Serves the watching page, and gives the function that stops that. The page asks for the state each second and the
 * server keeps nothing for it, so a watcher who is slow or has gone costs nothing.
 */
export async function serveWatchers(
  source: Bridge,
  installation: Installation,
  { port, secret }: { port: number; secret: string },
): Promise<() => Promise<void>> {
  const files = builtFiles(installation, PAGE)
  const server = createServer()
  await listen(server, port, 'Another Benchgate may be serving it. Close that, or choose another port.')
  const feed = new Feed(source)
  const allowed = allowedCalls(source, feed)
  let stopsAnswered: Promise<unknown> = Promise.resolve()

  async function take(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const closed = new Promise((resolve) => response.once('close', resolve))
    const method = await methodOf(request)
    if (method === 'bench.stop') stopsAnswered = Promise.all([stopsAnswered, closed])
    const reply = await answer(allowed, method)
    response.writeHead(200, { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' })
    response.end(JSON.stringify(reply))
  }

  const route = onlyAtLoopback((request, response) => {
    const [target = ''] = (request.url ?? '').split('?')
    if (target === '/call' && request.method === 'POST') {
      const offered = request.headers.authorization?.replace(/^Bearer /, '') ?? ''
      if (isOwnPage(request, offered, secret)) void take(request, response)
      else response.writeHead(403).end()
    } else if (target === '/') files(Object.assign(request, { url: `/${PAGE}` }), response)
    else if (ASSET.test(target)) files(request, response)
    else response.writeHead(404).end()
  })
  // A connection that cannot be accepted, as with too many open files, must not end the process that has the bench.
  server.on('request', route).on('error', () => {})

  return async () => {
    await atMost(LAST_ANSWER_MS, stopsAnswered)
    feed.close()
    const closed = new Promise((resolve) => server.close(resolve))
    server.closeAllConnections()
    await closed
  }
}
