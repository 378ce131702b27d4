import { once } from 'node:events'
import net from 'node:net'
import { createInterface } from 'node:readline'

/** The rig's supply on loopback, with the labgrid place that has it. */
export async function supplyAtPlace(name: string) {
  const unit = { on: false, stuck: false, rail: '0' }
  const server = net.createServer((socket) => {
    socket.on('error', () => socket.destroy())
    createInterface(socket).on('line', (line) => {
      if (line.startsWith('OUTP ')) unit.on = line === 'OUTP ON' || unit.stuck
      const reply = { '*IDN?': `ACME,PS30,${name}`, 'OUTP?': unit.on ? '1' : '0', 'RAIL?': unit.rail }[line]
      if (reply) socket.write(`${reply}\n`)
    })
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const place = { tags: { board: 'buck' }, resources: { psu: { service: (server.address() as net.AddressInfo).port } } }
  return Object.assign(unit, { place })
}
