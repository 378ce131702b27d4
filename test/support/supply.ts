import { onTestFinished } from 'vitest'
import { demand } from './demand'
import { type Respond, serveInstrument } from './instrument'

/** The timeout is long, so that a busy computer is not taken for a silent instrument. */
export const PROFILE = `version: 1
protocol: lines
timeout: 2 s
identity: { query: "*IDN?", expect: "ACME,PS30" }
operations:
  voltage:      { class: write,   send: "VOLT {value}", readback: "VOLT?", unit: V }
  output:       { class: actuate, send: "OUTP {value}", values: { on: "ON", off: "OFF" } }
  output_state: { class: read,    query: "OUTP?" }
  rail:         { class: read,    query: "MEAS:VOLT?", unit: V, sim: 3.3 }
  current:      { class: read,    query: "MEAS:CURR?", unit: A }
safe:
  - { set: output, to: off }
  - { measure: output_state, expect: 0 }
`

/** A supply on a pty. `overrides` replaces its answer to a line; one that returns nothing leaves it silent. */
export function serveSupply(overrides: Record<string, string | Respond> = {}) {
  demand('serial')
  const state = { voltage: '0', on: false }
  const instrument = serveInstrument((line, say) => {
    const override = overrides[line]
    if (override !== undefined) return typeof override === 'string' ? override : override(line, say)
    if (line.startsWith('VOLT ')) state.voltage = line.slice(5)
    if (line.startsWith('OUTP ')) state.on = line === 'OUTP ON'
    return {
      '*IDN?': 'ACME,PS30,0012345,1.0',
      'VOLT?': state.voltage,
      'OUTP?': state.on ? '1' : '0',
      'MEAS:VOLT?': state.on ? '3.301' : '0.000',
      'MEAS:CURR?': '0.2',
    }[line]
  })
  onTestFinished(() => instrument.close())
  return { ...instrument, state, overrides, writes: () => instrument.received.filter((line) => !line.endsWith('?')) }
}
