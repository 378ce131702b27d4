// An instrument on a pty that answers at once, in a process of its own. It prints the pty's path.
import { serveInstrument } from '../../test/support/instrument'

console.log(serveInstrument((line) => (line === '*IDN?' ? 'ACME,PS30' : '3.301')).path)
process.stdin.on('end', () => process.exit()).resume()
