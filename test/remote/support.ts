import { once } from 'node:events'
import { createServer, request, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** Makes calls on a watching address, as its page does. */
export function watcher(address: string) {
  const { origin, hash, port } = new URL(address)
  async function send(target: string, { method = 'GET', headers = {}, body = '' } = {}) {
    const sent = request({ host: '127.0.0.1', port, path: target, method, headers, agent: false }).end(body)
    const [response] = await once(sent, 'response')
    return { status: response.statusCode, body: await text(response) }
  }
  const post = (body: string, headers = {}) =>
    send('/call', { method: 'POST', body, headers: { origin, authorization: `Bearer ${hash.slice(1)}`, ...headers } })
  const invoke = async (method: string, params = {}) =>
    JSON.parse((await post(JSON.stringify({ method, params }))).body)
  /** Null while there is no answer to be had. */
  const state = () =>
    invoke('watch.state').then(
      ({ value }) => value ?? null,
      () => null,
    )
  return { send, post, invoke, state }
}

/** A webhook's receiver on loopback. A test changes `answer` to make it misbehave. */
export async function serveReceiver() {
  const receiver = {
    url: '',
    messages: [],
    requests: [],
    answer: (response: ServerResponse): unknown => response.end('ok'),
    close: () => void server.close().closeAllConnections(),
  }
  const server = createServer(async (request, response) => {
    receiver.messages.push(JSON.parse(await text(request)))
    receiver.requests.push({ url: request.url, headers: request.headers })
    receiver.answer(response)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/s3cret-path`
  return receiver
}
