import { randomBytes } from 'node:crypto'
import { createServer, type RequestListener } from 'node:http'
import { WebSocketServer } from 'ws'
import { MAX_MESSAGE_BYTES } from '../../../shared/api'
import { type ConsoleBackend, type Installation, PRINT_PATH } from '../host'
import { mayConnect } from './access'
import { builtFiles, listen, onlyAtLoopback } from './local'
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

function serveFiles(installation: Installation, backend: ConsoleBackend): RequestListener {
  const files = builtFiles(installation, 'index.html')
  return onlyAtLoopback((request, response) => {
    if (request.url?.startsWith(PRINT_PATH)) void sendToPrint(response, backend.reportAt(request.url))
    else files(request, response)
  })
}

/** Serves the console to browsers on this computer, and abandons the backend when the last of them has gone. */
export async function serve(
  backend: ConsoleBackend,
  { installation, port = 0 }: { installation: Installation; port?: number },
  { graceMs, pingMs } = PATIENCE,
): Promise<Served> {
  const secret = randomBytes(32).toString('base64url')
  const server = createServer(serveFiles(installation, backend))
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

  const bound = await listen(server, port, 'Choose another port, or name none to get a free one.')
  return {
    url: `http://127.0.0.1:${bound}/#${secret}`,
    async close() {
      clearTimeout(grace)
      const closed = new Promise((resolve) => server.close(resolve))
      for (const page of pages.clients) page.terminate()
      server.closeAllConnections()
      await closed
    },
  }
}
