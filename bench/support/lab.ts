// Simulated benches behind the real labgrid: each has a supply on the LAN, and another on a serial port.
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { createInterface } from 'node:readline'
import { realLabgrid } from '../../test/support/labgrid/real'

export interface Supply {
  port: number
  on: boolean
  /** When it was last told to switch off. */
  offAtMs: number
}

export const PROFILE = `version: 1
protocol: lines
identity: { query: "*IDN?", expect: "ACME,PS30" }
operations:
  voltage: { class: write, send: "VOLT {value}", readback: "VOLT?", unit: V }
  output: { class: actuate, send: "OUTP {value}", values: { on: "ON", off: "OFF" } }
  state: { class: read, query: "OUTP?" }
  rail: { class: read, query: "MEAS:VOLT?", unit: V }
safe: [{ set: output, to: off }, { measure: state, expect: 0 }]
`

async function serveSupply(serial: string): Promise<Supply> {
  const supply: Supply = { port: 0, on: false, offAtMs: 0 }
  let volts = 0
  const answer = (line: string): string | number | undefined => {
    const [word = '', value] = line.split(' ')
    if (word === 'VOLT') volts = Number(value)
    if (word === 'OUTP') supply.on = value === 'ON'
    if (line === 'OUTP OFF') supply.offAtMs = performance.now()
    const rail = supply.on ? volts : 0
    return { '*IDN?': `ACME,PS30,${serial},1.0`, 'VOLT?': volts, 'OUTP?': Number(supply.on), 'MEAS:VOLT?': rail }[word]
  }
  const server = createServer({ noDelay: true }, (socket) => {
    const lines = createInterface({ input: socket }).on('error', () => socket.destroy())
    lines.on('line', (line) => {
      const reply = answer(line)
      if (reply !== undefined) socket.write(`${reply}\n`)
    })
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  supply.port = (server.address() as AddressInfo).port
  return supply
}

export interface SimulatedLab {
  address: string
  benches: { name: string; psu: Supply; aux: Supply }[]
}

export async function withLab<T>(count: number, use: (lab: SimulatedLab) => Promise<T>): Promise<T> {
  const names = Array.from({ length: count }, (_, at) => `b${String(at + 1).padStart(2, '0')}`)
  const benches = await Promise.all(
    names.map(async (name) => ({ name, psu: await serveSupply(name), aux: await serveSupply(`${name}x`) })),
  )
  const places = benches.map(({ name, psu, aux }) => [
    name,
    { tags: { board: 'dcdc' }, resources: { psu: { service: psu.port }, aux: { serial: aux.port } } },
  ])
  const lab = await realLabgrid(Object.fromEntries(places))
  return use({ address: lab.address, benches }).finally(() => lab.close())
}
