// Runs inside a network namespace: offers the test's model on loopback, and runs a command.
import { spawn } from 'node:child_process'
import net from 'node:net'

const [port, socket, program, ...args] = process.argv.slice(2)

function relay(client) {
  const model = net.connect(socket)
  client.on('error', () => model.destroy())
  model.on('error', () => client.destroy())
  client.pipe(model).pipe(client)
}

net.createServer(relay).listen(Number(port), '127.0.0.1', () => {
  spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1))
})
