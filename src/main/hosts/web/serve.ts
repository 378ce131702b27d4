import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import sirv from 'sirv'
import { WebSocketServer } from 'ws'
import { MAX_MESSAGE_BYTES } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { hasCode } from '../../system/files'
import { type ConsoleBackend, type Installation, PRINT_PATH } from '../host'
import { mayConnect, namesLoopback, SECURITY_HEADERS } from './access'
import { carry, dropWhenSilent } from './page'
import { sendToPrint } from './print'

/** `graceMs` is long enough for a reload, and short because a powered bench is unwatched meanwhile. */
export const PATIENCE = { graceMs: 3000, pingMs: 5000 }

export interface Served {
  /** Holds the secret, in the fragment so that a browser never sends it with a request for a file. */
  url: string
  /** Stops serving. The backend is left for the caller to close. */
  close(): Promise<void>
}

function serveFiles(folder: string, backend: ConsoleBackend): RequestListener {
  if (!existsSync(path.join(folder, 'index.html'))) {
    throw new BenchError('input', `The console's page is missing from ${folder}.`, 'Run npm run build.')
  }
  // Without `dev`, sirv lists the folder once, and a rebuild under a running console would crash it.
  const files = sirv(folder, { dev: true })
  return (request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value)
    if (!namesLoopback(request)) response.writeHead(403).end('Open the console at 127.0.0.1 or localhost.')
    else if (request.url?.startsWith(PRINT_PATH)) void sendToPrint(response, backend.reportAt(request.url))
    else if (request.method === 'GET' || request.method === 'HEAD') files(request, response)
    else response.writeHead(405, { Allow: 'GET, HEAD' }).end()
  }
}

async function listen(server: Server, port: number): Promise<number> {
  const next = 'Choose another port, or name none to get a free one.'
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE')) throw new BenchError('input', `Port ${port} is in use.`, next)
    if (hasCode(error, 'EACCES', 'ERR_SOCKET_BAD_PORT')) {
      throw new BenchError('input', `Port ${port} cannot be used.`, next)
    }
    throw error
  }
  return (server.address() as AddressInfo).port
}

/** Serves the console to browsers on this computer, and abandons the backend when the last of them has gone. */
export async function serve(
  backend: ConsoleBackend,
  { installation, port = 0 }: { installation: Installation; port?: number },
  { graceMs, pingMs } = PATIENCE,
): Promise<Served> {
  const secret = randomBytes(32).toString('base64url')
  const server = createServer(serveFiles(path.join(installation.root, 'out', 'renderer'), backend))
  const pages = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES })
  let grace: NodeJS.Timeout | undefined

  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    if (!mayConnect(request, secret)) {
      socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy())
      return
    }
    pages.handleUpgrade(request, socket, head, (page) => {
      clearTimeout(grace)
      carry(backend, page)
      dropWhenSilent(page, request.socket, pingMs)
      page.on('close', () => {
        if (server.listening && pages.clients.size === 0) grace = setTimeout(() => void backend.abandon(), graceMs)
      })
    })
  })

  return {
    url: `http://127.0.0.1:${await listen(server, port)}/#${secret}`,
    async close() {
      clearTimeout(grace)
      const closed = new Promise((resolve) => server.close(resolve))
      for (const page of pages.clients) page.terminate()
      server.closeAllConnections()
      await closed
    },
  }
}
