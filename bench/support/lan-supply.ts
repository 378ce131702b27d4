// A SCPI supply on loopback that answers at once, in a process of its own. It prints its port. When it is switched off,
// it prints how many voltages it was set to, and the time from the first of them to the last reading.
import { type AddressInfo, createServer } from 'node:net'

const settings = new Map(Object.entries({ OUTP: 'OFF', VOLT: '0', CURR: '1' }))
let swept: { points: number; firstMs: number; lastMs: number } | null = null

function respond(line: string): string | undefined {
  const [header, value] = line.split(' ')
  if (header === 'VOLT' && settings.get('OUTP') === 'ON') {
    swept ??= { points: 0, firstMs: performance.now(), lastMs: 0 }
    swept.points += 1
  }
  if (swept && header === 'MEAS:CURR?') swept.lastMs = performance.now()
  if (swept && line === 'OUTP OFF') {
    console.log(JSON.stringify({ points: swept.points, ms: swept.lastMs - swept.firstMs }))
    swept = null
  }
  if (value) settings.set(header, value)
  else if (header === '*IDN?') return 'ACME,PSU,1,1'
  else if (header === 'SYST:ERR?') return '0,"No error"'
  else if (header === 'MEAS:CURR?') return '0.100'
  else if (header === 'OUTP?') return settings.get('OUTP') === 'ON' ? '1' : '0'
  else return settings.get(header.slice(0, -1))
}

const server = createServer({ noDelay: true }, (socket) => {
  let pending = ''
  socket.on('error', () => {})
  socket.on('data', (bytes) => {
    const lines = (pending + bytes.toString()).split('\n')
    pending = lines.pop()
    for (const reply of lines.map(respond)) if (reply) socket.write(`${reply}\n`)
  })
}).listen(0, '127.0.0.1', () => console.log((server.address() as AddressInfo).port))
process.stdin.on('end', () => process.exit()).resume()
