// What the console's address and the watching address share.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import type { RequestListener, Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import sirv from 'sirv'
import { BenchError } from '../../../shared/errors'
import { hasCode } from '../../system/files'
import type { Installation } from '../host'
import { namesLoopback, SECURITY_HEADERS } from './access'

/** Serves the files of the built pages, of which `page` must be one. */
export function builtFiles({ root }: Installation, page: string): RequestListener {
  const folder = path.join(root, 'out', 'renderer')
  if (!existsSync(path.join(folder, page))) {
    throw new BenchError('input', `The console's page is missing from ${folder}.`, 'Run npm run build.')
  }
  // Without `dev`, sirv lists the folder once, and a rebuild under a running console would crash it.
  const files = sirv(folder, { dev: true })
  return (request, response) => {
    if (request.method === 'GET' || request.method === 'HEAD') files(request, response)
    else response.writeHead(405, { Allow: 'GET, HEAD' }).end()
  }
}

export function onlyAtLoopback(listener: RequestListener): RequestListener {
  return (request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value)
    if (namesLoopback(request)) listener(request, response)
    else response.writeHead(403).end('Open it at 127.0.0.1 or localhost.')
  }
}

/** `next` says what to do if the port cannot be had. */
export async function listen(server: Server, port: number, next: string): Promise<number> {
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
