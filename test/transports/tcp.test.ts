import { once } from 'node:events'
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { answer, gate, until } from './gate'

async function lanSupply() {
  const received: string[] = []
  const sockets = []
  const server = createServer((socket) => {
    sockets.push(socket)
    createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        received.push(line)
        if (answer(line)) socket.write(`${answer(line)}\n`)
      })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const address = `127.0.0.1:${server.address().port}`
  const psu = await gate(`tcp: ${address}`)
  onTestFinished(async () => {
    await psu.close()
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  return { psu, server, sockets, received, address }
}

test('a LAN instrument is not contacted before its first command, and gets its last before the close', async () => {
  const { psu, sockets, received, address } = await lanSupply()
  expect([psu.key, await psu.whereIs()]).toEqual([`tcp ${address}`, { address, port: address, nodes: [] }])
  expect(sockets).toEqual([])
  expect(await psu.read()).toBe('3.3')
  await psu.makeSafe()
  await psu.close()
  await until(() => sockets[0].destroyed)
  expect(received).toEqual(['*IDN?', 'MEAS:VOLT?', 'OUTP OFF'])
})

test.for(['end', 'resetAndDestroy'])('one that hangs up (%s) is lost, and proves who it is again', async (how) => {
  const { psu, sockets, received } = await lanSupply()
  await psu.read()
  sockets[0][how]()
  await psu.lost()
  await psu.read()
  expect(received).toEqual(['*IDN?', 'MEAS:VOLT?', '*IDN?', 'MEAS:VOLT?'])
})

test('one that stops reading does not hold up a close', async () => {
  const { psu, sockets } = await lanSupply()
  const { write, close } = await psu.link()
  await until(() => sockets.length === 2)
  sockets[1].pause()
  const hung = write(Buffer.alloc(2 ** 26, 'x')).catch(() => {})
  await close()
  await hung
  await expect(write(Buffer.from('OUTP ON\n'))).rejects.toThrow('has ended')
})

test('a refused connection says what to check', async () => {
  const { psu, server } = await lanSupply()
  await once(server.close(), 'close')
  await expect(psu.read()).rejects.toMatchObject({
    message: expect.stringContaining('refused the connection'),
    next: expect.stringContaining('remote control'),
  })
})

test('a route that the link lacks is refused, and nothing is sent', async () => {
  const { psu, received } = await lanSupply()
  const { write, close } = await psu.link()
  await expect(write(Buffer.from('A\n'), { route: { kind: 'report', reportId: 1 } })).rejects.toThrow('needs a hid')
  await close()
  expect(received).toEqual(['*IDN?'])
})
