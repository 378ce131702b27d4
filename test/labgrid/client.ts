// What the client must do, and what the fake must have in common with the real labgrid.
import { once } from 'node:events'
import net from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { dialCoordinator } from '../../src/main/instruments/labgrid/client'
import type { Coordinator } from '../../src/main/instruments/labgrid/coordinator'
import type { Lab, LabSpec } from '../support/labgrid/lab'

export const ME = 'here/me'
export const OTHER = 'there/other'
export const never = new AbortController().signal

export const placeOf = (session: Coordinator, name: string) => session.places.find((place) => place.name === name)
const portOf = (session: Coordinator) => placeOf(session, 'b1').resources[0].params.port as number

export async function dial({ address }: { address: string }, user = ME, changed = () => {}) {
  const lost: string[] = []
  const session = await dialCoordinator(address, user, { changed, lost: (cause) => lost.push(cause) }, never)
  onTestFinished(() => session.close())
  return Object.assign(session, { lost })
}

/** The client's heartbeat and polls then go by `vi.advanceTimersByTime`. */
function driveIntervals() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
}

async function serialMock() {
  let received = ''
  const server = net.createServer((socket) => socket.on('data', (bytes) => (received += bytes)).on('error', () => {}))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return { serial: (server.address() as net.AddressInfo).port, received: () => received }
}

async function connect(port: number) {
  const socket = net.connect(port, '127.0.0.1').resume()
  onTestFinished(() => void socket.destroy())
  await once(socket, 'connect')
  return socket.on('error', () => socket.destroy())
}

export function testClient(peer: (spec: LabSpec) => Promise<Lab>) {
  async function open(spec: LabSpec) {
    const lab = await peer(spec)
    onTestFinished(() => lab.close())
    return lab
  }
  const pool = { b1: { tags: { board: 'x' } }, b2: { tags: { board: 'x' } }, b3: { tags: { board: 'y' } } }

  test('lists places with their matched resources, whatever proxy the environment names', async () => {
    const lab = await open({
      b2: { matches: [['*/b[0-9]/Network*/p?u', 'supply']] },
      b1: {
        tags: { board: 'x' },
        aliases: ['left'],
        comment: 'By the door',
        resources: { psu: { service: 5025 }, dmm: { service: 5026 } },
      },
    })
    onTestFinished(() => void vi.unstubAllEnvs())
    vi.stubEnv('grpc_proxy', `http://127.0.0.1:${(await serialMock()).serial}`)
    for (const name of ['no_proxy', 'no_grpc_proxy']) vi.stubEnv(name, '')
    const session = await dial(lab)
    const service = (name: string, port: number, acquired = false) => ({
      name,
      cls: 'NetworkService',
      params: { address: '127.0.0.1', port, username: 'none' },
      available: true,
      acquired,
    })
    const free = { holder: null, reserved: false }
    expect(session.places).toEqual([
      {
        ...free,
        name: 'b1',
        aliases: ['left'],
        comment: 'By the door',
        tags: { board: 'x' },
        resources: [service('dmm', 5026), service('psu', 5025)],
      },
      { ...free, name: 'b2', aliases: [], comment: '', tags: {}, resources: [service('supply', 5025)] },
    ])
    expect(await session.acquire('b2')).toBe(true)
    expect(placeOf(session, 'b2')).toMatchObject({ holder: ME, resources: [service('supply', 5025, true)] })
    await expect(session.acquire('b1')).rejects.toThrow('in use by another place')
    await expect(session.acquire('b9')).rejects.toMatchObject({
      code: 'device',
      message: expect.stringContaining('no such place'),
    })
  })

  test('a lock outlives its session, and a release changes nothing unless it names the holder', async () => {
    const lab = await open(pool)
    const first = await dial(lab)
    const acquired = first.acquire('b1')
    first.close()
    expect(await acquired).toBe(true)
    await lab.take('b2', OTHER)
    const second = await dial(lab)
    expect([await second.acquire('b1'), await second.acquire('b2')]).toEqual([false, false])
    await second.release('b2', '')
    for (const place of ['b1', 'b2', 'b3', 'b9']) await second.release(place, ME)
    expect(second.places.map(({ holder }) => holder)).toEqual([null, OTHER, null])
    expect(lab.log).toEqual([`acquire b1 ${ME}`, `acquire b2 ${OTHER}`, `release b1 ${ME}`])
    expect([lab.holderOf('b1'), lab.holderOf('b2'), first.lost]).toEqual([null, OTHER, []])
  })

  test('a serial port is there only while acquired, and a kick changes the resource before the place', async () => {
    const mock = await serialMock()
    const lab = await open({ b1: { resources: { console: { serial: mock.serial } } } })
    const seen: unknown[] = []
    const session = await dial(lab, ME, () => seen.push([portOf(session), placeOf(session, 'b1').holder]))
    expect(portOf(session)).toBeNull()
    await session.acquire('b1')
    const socket = await vi.waitFor(() => connect(portOf(session)), 60_000)
    socket.write('OUTP OFF\n')
    await expect.poll(mock.received).toBe('OUTP OFF\n')
    seen.length = 0
    await lab.kick('b1')
    await session.sync(never)
    expect(seen).toEqual([
      [null, ME],
      [null, null],
    ])
    await expect.poll(() => socket.destroyed).toBe(true)
  })

  test('sessions and reservations of one user each get a place of their own, and wait in order', async () => {
    const lab = await open(pool)
    const [one, two, other] = [await dial(lab), await dial(lab), await dial(lab, OTHER)]
    const [a, b] = await Promise.all([one.reserve({ board: 'x' }, never), one.reserve({ board: 'x' }, never)])
    expect([a.place, b.place].sort()).toEqual(['b1', 'b2'])
    expect(await other.acquire(a.place)).toBe(false)
    expect(placeOf(other, a.place)).toMatchObject({ holder: null, reserved: true })
    expect(await Promise.all([one.acquire(a.place), one.acquire(b.place)])).toEqual([true, true])

    const third = two.reserve({ board: 'x' }, never)
    await expect.poll(() => lab.queue()).toHaveLength(1)
    const fourth = other.reserve({ board: 'x' }, never)
    await expect.poll(() => lab.queue()).toEqual([ME, OTHER].map((owner) => ({ owner, tags: { board: 'x' } })))
    // A reservation that is not cancelled keeps its place after the release.
    await one.release(a.place, ME)
    expect(await lab.queue()).toHaveLength(2)
    await a.cancel()
    expect((await third).place).toBe(a.place)
    await b.cancel()
    await one.release(b.place, ME)
    expect((await fourth).place).toBe(b.place)
  })

  test('an abort or a close takes a reservation out of the queue', async () => {
    const lab = await open(pool)
    await lab.take('b3', OTHER)
    const session = await dial(lab)
    await expect(session.reserve({ Board: 'x' }, never)).rejects.toThrow('Key Board is invalid')
    const stop = new AbortController()
    const reason = new Error('Stop')
    const aborted = expect(session.reserve({ name: 'b3' }, stop.signal)).rejects.toBe(reason)
    const closed = expect(session.reserve({ board: 'y' }, never)).rejects.toThrow('is closed')
    await expect.poll(() => lab.queue()).toHaveLength(2)
    stop.abort(reason)
    await aborted
    await expect.poll(() => lab.queue()).toEqual([{ owner: ME, tags: { board: 'y' } }])
    session.close()
    await closed
    await expect.poll(() => lab.queue()).toEqual([])
  })

  test('a killed coordinator is lost once and for good, takes the serial ports with it and forgets its locks', async () => {
    const mock = await serialMock()
    const lab = await open({ b1: { resources: { console: { serial: mock.serial } } } })
    const session = await dial(lab)
    await session.acquire('b1')
    const socket = await vi.waitFor(() => connect(portOf(session)), 60_000)
    const waiting = expect(session.reserve({ name: 'b1' }, never)).rejects.toThrow('lost the labgrid coordinator')
    await lab.stop()
    await waiting
    await expect(dial(lab)).rejects.toThrow(`cannot reach the labgrid coordinator at ${lab.address}: nothing listens`)
    await lab.start()
    await expect(session.acquire('b1')).rejects.toMatchObject({ code: 'device' })
    expect(session.lost).toEqual([`Benchgate lost the labgrid coordinator at ${lab.address}: the connection closed.`])
    expect((await dial(lab)).places).toMatchObject([{ holder: null, resources: [{ params: { port: null } }] }])
    await expect.poll(() => socket.destroyed).toBe(true)
  })

  test('a quiet coordinator is kept, and a frozen one is lost after 10 s', async () => {
    const lab = await open(pool)
    driveIntervals()
    const session = await dial(lab)
    vi.advanceTimersByTime(9000)
    await session.sync(never)
    lab.freeze()
    const acquiring = expect(session.acquire('b1')).rejects.toThrow('no answer for 10 s')
    vi.advanceTimersByTime(9000)
    expect(session.lost).toEqual([])
    vi.advanceTimersByTime(1000)
    expect(session.lost).toHaveLength(1)
    await acquiring
  })
}
