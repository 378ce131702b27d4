import { expect } from 'vitest'
import { device, layOutBench } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { supplyOnLan } from '../support/lan'
import { PYTHON } from '../support/needs'

/** The README's script, unchanged but for its address, through the gate of an installed Benchgate. */
export async function runGatedScript(installed: string) {
  const psu = await supplyOnLan()
  const script = `import pyvisa
psu = pyvisa.ResourceManager().open_resource("TCPIP::127.0.0.1::${psu.port}::SOCKET", write_termination="\\n")
psu.write("VOLT 5")
psu.write("VOLT 30")
`
  const devices = { psu: device(psu, 'limits: { voltage: 0 V to 12 V }') }
  const cli = commandLine(layOutBench({ devices, files: { 'rail.py': script } }), {}, installed)
  expect((await cli.approve('--gated')).code).toBe(0)
  const { code, stdout } = await cli.run('lease', '--gated', '--device', 'psu', '--command', `"${PYTHON}" rail.py`)
  expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringMatching(/VOLT 30[^]*Bench: SAFE/) })
  expect(psu.writes()).toEqual(['VOLT 5', 'OUTP OFF'])
}
