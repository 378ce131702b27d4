// Runs confined. Each argument is an attempt, and it prints how each ended.
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'

const proxy = new URL(process.env.HTTPS_PROXY ?? 'http://127.0.0.1:29399')
const open = async (host, port) => {
  const socket = net.connect({ host: host.replace(/^\[|]$/g, ''), port })
  await once(socket, 'connect')
  return socket.on('error', () => {}).setEncoding('utf8')
}
const next = (socket) => new Promise((resolve) => socket.once('data', resolve).once('close', () => resolve('closed')))
const ask = (socket, text) => (socket.write(text), next(socket))
const get = (socket, url) => ask(socket, `GET ${url} HTTP/1.1\r\nHost: mock\r\n\r\n`)

async function tunnel(to) {
  const socket = await open(proxy.hostname, proxy.port)
  const answer = await ask(socket, `CONNECT ${to} HTTP/1.1\r\n\r\n`)
  return answer.includes(' 200 ') ? socket : Promise.reject({ code: answer })
}

const WAYS = {
  direct: async (to) => get(await open(...to.split(/:(?=\d+$)/)), '/'),
  http: async (to) => get(await open(proxy.hostname, proxy.port), `http://${to}/`),
  tunnel: async (to) => get(await tunnel(to), '/'),
  async serve(port) {
    const server = net.createServer((client) => client.end('my own')).listen(port, '127.0.0.1')
    await once(server, 'listening')
    return WAYS.direct(`localhost:${port}`)
  },
  bench: async (text) => fs.writeFileSync('bench.yaml', text) ?? 'written',
  async listWhileOpen(to) {
    const socket = await tunnel(to)
    fs.writeFileSync('bench.yaml', `devices: { late: { tcp: "${to}" } }`)
    return next(socket)
  },
}

async function main() {
  const ends = {}
  for (const attempt of process.argv.slice(2)) {
    const [, way, to] = /^(\w+) (.*)/s.exec(attempt)
    const end = await WAYS[way](to).catch((error) => error.code)
    ends[attempt] = /^HTTP\/1.1 (\d+)/.exec(end)?.[1] ?? end
  }
  process.stdout.write(JSON.stringify(ends), () => process.exit())
}
void main()
