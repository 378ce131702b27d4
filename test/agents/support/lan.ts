// Runs in a network of its own, where every address is a mock's. It runs each job in a sandbox, and prints what came of it.
import { once } from 'node:events'
import http from 'node:http'
import { Repo } from '../../../src/main/loop/repo'
import { Sandbox } from '../../../src/main/loop/sandbox'

const { ports, jobs } = JSON.parse(process.argv[2])
let reached = []

const mocks = ports.map((port) =>
  http
    .createServer((request, response) => {
      if (request.url !== '/') reached.push(`for ${request.url}`)
      response.end()
    })
    .on('connection', (socket) => reached.push(`${socket.localAddress.replace('::ffff:', '')} ${port}`))
    .on('connect', (request, socket) => {
      reached.push(`for ${request.url} ${atob(request.headers['proxy-authorization'].slice(6))}`)
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
      socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\n\r\n'))
    })
    .listen(port, '::'),
)
await Promise.all(mocks.map((mock) => once(mock, 'listening')))

const results = {}
for (const [name, { command, git, approved, ...options }] of Object.entries(jobs)) {
  reached = []
  const sandbox = await Sandbox.open({ ...options, approvedBench: () => approved })
  results[name] = { ...(await (git ? new Repo(sandbox).attempt(git) : sandbox.run(command))), reached }
  await sandbox.close()
}
process.stdout.write(JSON.stringify(results), () => process.exit())
