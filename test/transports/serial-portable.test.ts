// Linux has a read loop and a write of its own. Here it takes those of Windows and macOS, on its real binding.
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { serveInstrument } from '../support/instrument'
import { needs } from '../support/needs'
import { answer, gate, until } from './gate'

vi.mock('../../src/main/instruments/transports/linux-serial', () => ({}))
vi.mock('@serialport/bindings-cpp', async (original) => ({ ...(await original()), LinuxPortBinding: class {} }))

async function connected() {
  const device = serveInstrument(answer)
  onTestFinished(device.close)
  const psu = await gate(`serial: { path: ${device.path} }`)
  onTestFinished(psu.close)
  return { device, psu }
}

describe(...needs('the serial read loop of Windows and macOS', 'pty'), () => {
  test('gives each reply to its request, in one session and the next', async () => {
    const { device, psu } = await connected()
    expect([await psu.read(), await psu.read('trace')]).toEqual(['3.3', answer('TRAC?')])
    await psu.close()
    expect(await psu.read()).toBe('3.3')
    expect(device.received).toEqual(['*IDN?', 'MEAS:VOLT?', 'TRAC?', '*IDN?', 'MEAS:VOLT?'])
  })

  test('gives a stream of many buffers whole and in order', async () => {
    const { device, psu } = await connected()
    const link = await psu.link()
    onTestFinished(link.close)
    const sent = Buffer.from(Uint32Array.from({ length: 100_000 }, (_, at) => at).buffer)
    await device.flood(sent)
    await until(() => link.heard.join('').length >= 2 * sent.length)
    expect(Buffer.from(link.heard.join(''), 'hex').equals(sent)).toBe(true)
  })

  test('writes more than the port holds at once', async () => {
    const { device, psu } = await connected()
    const link = await psu.link()
    onTestFinished(link.close)
    const lines = Array.from({ length: 20_000 }, (_, at) => `LINE ${at}`)
    await link.write(Buffer.from(`${lines.join('\n')}\n`))
    await device.drained()
    expect(device.received).toEqual(['*IDN?', ...lines])
  })

  test('takes a close during a read for no loss, and leaves what follows to the next link', async () => {
    const { device, psu } = await connected()
    const first = await psu.link()
    await first.close()
    const second = await psu.link()
    onTestFinished(second.close)
    device.say('A')
    await until(() => second.heard.length)
    expect([first.heard, first.losses, second.heard]).toEqual([[], [], ['41']])
  })

  test.for(['silent', 'streaming'])('finds the unplug of a %s device', async (kind) => {
    const { device, psu } = await connected()
    const link = await psu.link()
    if (kind === 'streaming') {
      void device.flood('3.30\n'.repeat(1_000_000))
      await until(() => link.heard.length)
    }
    device.close()
    await until(() => link.losses.length)
    await expect(link.write(Buffer.from('OUTP ON\n'))).rejects.toThrow('has ended')
    expect(link.losses).toHaveLength(1)
  })
})
