import { describe, expect, test } from 'vitest'
import { YamlNode } from '../../src/main/system/yaml'
import { needs } from '../support/needs'
import { approvedRig, benchFile, POWER_ON, report, rig } from '../support/rig'
import { PROFILE } from '../support/supply'

describe(...needs('a broken file is refused with its line and cause', 'pty'), () => {
  async function refusal(file, edit) {
    const { run, read, write, psu } = await approvedRig()
    write({ [file]: edit(read(file)) })
    const error = await run().catch((thrown) => thrown)
    expect(psu.received).toEqual([])
    expect(error).toMatchObject({ code: 'input', source: { file } })
    return `${error.source.line}: ${error.message} ${error.next}`
  }

  test.each([
    ['version: 1', 'version: 2', /^1: .*reads version 1/],
    [/[^]+/, '```yaml\n$&```\n', /^1: .*Markdown fence/],
    ['version: 1', 'version:\u00a01', /^1: .*no-break space/],
    [/[^]+/, '', /^1: This is empty/],
    ['limits:', 'limts:', /^6: "limts" is not a key/],
    ['baud: 9600', 'baud: fast', /^5: "baud" .*whole number/],
    ['voltage: 0 V to 12 V', 'volts: 0 V to 12 V', /^6: psu has no operation "volts"/],
    ['0 V to 12 V', '0 A to 12 A', /^6: 0 A is not in V/],
    ['0 V to 12 V', '0 V to 3,3 V', /^6: .*decimal mark/],
    ['12 V }', '12 V', /^6: This is not valid YAML/],
    ['./profiles/ps30.yaml', './profiles/none.yaml', /^4: .*not there/],
    ['./profiles/ps30.yaml', '../ps30.yaml', /^4: .*outside/],
    ['./profiles/ps30.yaml', 'ps30', /^4: There is no built-in profile/],
    [/serial: .*/, 'simulator: toaster', /^5: There is no simulator/],
    ['    limits', '    simulator: supply\n    limits', /^3: psu has both/],
  ])('bench.yaml with %s as %s', async (from, to, message) => {
    expect(await refusal('bench.yaml', (text) => text.replace(from, to))).toMatch(message)
  })

  test.each([
    ['2 s', '300', /^3: "300" is not a time/],
    ['class: write', 'class: read', /^6: "voltage" is a read/],
    ['"VOLT {value}"', '"VOLT {value}\\nOUTP ON"', /^6: /],
    ['"VOLT {value}"', '"VOLT{channel} {value}"', /^6: Nothing fills \{channel\}/],
    ['"VOLT {value}"', '!V 5', /^6: YAML drops a "!"/],
    ['to: off', 'to: idle', /^12: "idle" is not a value of output/],
  ])('a profile with %s as %s', async (from, to, message) => {
    expect(await refusal('profiles/ps30.yaml', (text) => text.replace(from, to))).toMatch(message)
  })

  test.each([
    ['{ set: psu.voltage, to: 3,3 V }', /decimal mark/],
    ['{ set: psu.voltage, to: NaN }', /not a finite number/],
    ['{ set: psu.voltage, to: "5; OUTP ON" }', /not a finite number/],
    ['{ set: psu.output, to: constructor }', /not a value/],
    ['{ set: dmm.voltage, to: 1 V }', /no device "dmm"/],
    ['{ measure: psu.rail, expcet: 3 V }', /"expcet" is not a key/],
    ['{ measure: psu.rail, expect: 3 A }', /not in V/],
    ['{ measure: psu.rail, expect: about 3 V }', /not a limit/],
    ['{ mesure: psu.rail }', /"mesure" is not an action/],
    ['{ calc: "a * 2", unit: V }', /No earlier action gives "a"/],
    ['{ calc: "process.exit(1)" }', /not arithmetic/],
    ['{ sweep: psu.voltage, from: 0 V, to: 1 V, step: 0 V, each: [] }', /never reaches/],
    ['{ sweep: psu.voltage, from: 0 V, to: 1 V, step: 1 nV, each: [] }', /more than 100000 points/],
  ])('a block with %s', async (action, message) => {
    const found = await refusal('outputs/REPORT.md', () => report([[...POWER_ON, action]]))
    expect(found).toMatch(/^10: /)
    expect(found).toMatch(message)
  })

  test('and a value is never rounded to fit the wire', async () => {
    const files = { 'profiles/ps30.yaml': PROFILE.replace('unit: V }', 'unit: V, decimals: 1 }') }
    const { approve } = await rig({ steps: [['{ set: psu.voltage, to: 11.96 V }']], files })
    await expect(approve()).rejects.toThrow('cannot be sent exactly')
  })

  test('but files saved on Windows are the same candidate', async () => {
    const { run, write, psu } = await approvedRig()
    const saved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`
    write({
      'bench.yaml': saved(benchFile(psu.path)),
      'profiles/ps30.yaml': saved(PROFILE),
      'driver.py': 'print(1)\r\n',
    })
    expect((await run()).verdict).toBe('PASS')
  })
})

test.each(['\n', '\r\n', '\r'])('YAML whose lines end in %j reads the same', (end) => {
  const node = YamlNode.parse(['a: 1', 'b:', '  c: 2', ''].join(end), { file: 'bench.yaml', line: 1 })
  expect([node.value, node.get('b').get('c').source.line]).toEqual([{ a: '1', b: { c: '2' } }, 3])
})
