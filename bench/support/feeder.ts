// A device on a pty, in a process of its own. It prints the pty's path. At "GO" it sends its files as fast as they are
// read, and it prints the time at which each other line arrives.
import { spawn } from 'node:child_process'
import { serveInstrument } from '../../test/support/instrument'

const device = serveInstrument((line) => {
  if (line === 'GO') spawn('cat', process.argv.slice(2), { stdio: ['ignore', device.master, 'ignore'] })
  else console.log(performance.timeOrigin + performance.now())
})
console.log(device.path)
process.stdin.on('end', () => process.exit()).resume()
