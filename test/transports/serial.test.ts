import { execFileSync } from 'node:child_process'
import { rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { serveInstrument } from '../support/instrument'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { answer, gate, until } from './gate'

function supply() {
  const instrument = serveInstrument(answer)
  onTestFinished(instrument.close)
  return instrument
}

async function approved(port: string, keys = '') {
  const psu = await gate(`serial: { path: ${port}, ${keys} }`)
  onTestFinished(psu.close)
  return psu
}

describe(...needs('a serial port', 'pty'), () => {
  // A pty keeps neither parity nor data bits; the USB guest has those.
  test.for([
    ['baud: 115200', ['115200', '-cstopb', '-crtscts', '-ixon']],
    ['stopBits: 2, flow: rtscts', ['9600', 'cstopb', 'crtscts', '-ixon']],
    ['flow: XonXoff', ['-crtscts', 'ixon', 'ixoff']],
  ])('is set to %s', async ([keys, flags]) => {
    const { path: port } = supply()
    expect(await (await approved(port, keys)).read()).toBe('3.3')
    const settings = execFileSync('stty', [process.platform === 'linux' ? '-F' : '-f', port, '-a'], {
      encoding: 'utf8',
    })
    expect(settings.split(/[\s;]+/)).toEqual(expect.arrayContaining(flags))
  })

  test('that cannot lower DTR is sent nothing', async () => {
    const device = supply()
    await expect((await approved(device.path, 'dtr: off')).read()).rejects.toThrow('DTR and RTS cannot be set')
    expect(await (await approved(device.path)).read()).toBe('3.3')
    expect(device.received).toEqual(['*IDN?', 'MEAS:VOLT?'])
  })

  test('that another program holds says so', async () => {
    const device = supply()
    await (await approved(device.path)).read()
    await expect((await approved(device.path)).read()).rejects.toThrow('in use by another program')
  })

  test('is paced, also from one session to the next', async () => {
    const device = supply()
    const psu = await approved(device.path, 'pace: 200 ms')
    const began = performance.now()
    await psu.read()
    await psu.close()
    await psu.read()
    expect(performance.now() - began).toBeGreaterThanOrEqual(3 * 200)
    expect(device.received).toEqual(['*IDN?', 'MEAS:VOLT?', '*IDN?', 'MEAS:VOLT?'])
  })

  test('may be paced for longer than a write may take', async () => {
    const device = supply()
    const psu = await approved(device.path, 'pace: 2.1 s, charDelay: 100 ms')
    const began = performance.now()
    await psu.raw('A COMMAND OF MANY LETTERS\n')
    expect(performance.now() - began).toBeGreaterThanOrEqual(2100 + 25 * 100)
    await until(() => device.received.length === 2)
    expect(device.received[1]).toBe('A COMMAND OF MANY LETTERS')
  })

  test.for(['stop', 'revoke'])('never sends a paced write that was waiting at a %s', async (ending) => {
    const device = supply()
    const psu = await approved(device.path, 'pace: 1500 ms')
    const waiting = psu.switchOn()
    await until(() => psu.events.some(({ type }) => type === 'send'))
    await psu[ending]()
    await expect(waiting).rejects.toThrow()
    await psu.makeSafe()
    await until(() => device.received.includes('OUTP OFF'))
    expect(device.received).toEqual(['*IDN?', '*IDN?', 'OUTP OFF'])
  })

  test('finishes a command that a Stop finds half sent, so that the safe list is understood', async () => {
    const device = supply()
    const psu = await approved(device.path, 'charDelay: 50 ms')
    await psu.raw([])
    const reading = psu.read()
    await until(() => device.partial().startsWith('ME'))
    psu.stop()
    await expect(reading).rejects.toThrow('Stopped')
    await psu.makeSafe()
    await until(() => device.received.includes('OUTP OFF'))
    expect(device.received).toEqual(['*IDN?', 'MEAS:VOLT?', 'OUTP OFF'])
  })

  test('is lost when it is unplugged mid-stream', async () => {
    const device = supply()
    const psu = await approved(device.path)
    await psu.read()
    const stream = setInterval(() => device.say('3.30\n'.repeat(20)), 1)
    await delay(100)
    device.close()
    clearInterval(stream)
    await psu.lost()
    await expect(psu.read()).rejects.toThrow('not plugged in')
  })

  test('approved before it is plugged in works, and after an unplug and a revocation gets no old write', async () => {
    const port = path.join(scratch(), 'port')
    const psu = await approved(port, 'pace: 300 ms')
    const [before, after] = [supply(), supply()]
    symlinkSync(before.path, port)
    expect(await psu.read()).toBe('3.3')
    expect(await psu.whereIs()).toMatchObject({ address: before.path, port: before.path })
    const queued = Promise.allSettled([psu.switchOn(), psu.switchOn()])
    before.close()
    rmSync(port)
    symlinkSync(after.path, port)
    expect((await queued).map(({ status }) => status)).toEqual(['rejected', 'rejected'])
    await psu.revoke()
    await expect(psu.switchOn()).rejects.toMatchObject({ code: 'refused' })
    await psu.makeSafe()
    await until(() => after.received.includes('OUTP OFF'))
    expect(after.received).toEqual(['*IDN?', 'OUTP OFF'])
  })
})
