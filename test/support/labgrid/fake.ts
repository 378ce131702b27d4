// Stands in for labgrid's coordinator and exporter. test/labgrid/client.ts holds it and the real ones to the same tests.
import { once } from 'node:events'
import net from 'node:net'
import * as grpc from '@grpc/grpc-js'
import PQueue from 'p-queue'
import picomatch from 'picomatch'
import { RESERVATION_STATE, SERVICE } from '../../../src/main/instruments/labgrid/wire'
import { EXPORTER, matchesOf, type Lab, type LabSpec, type Waiting } from './lab'

const { FAILED_PRECONDITION, INVALID_ARGUMENT, PERMISSION_DENIED } = grpc.status
const refusal = (code: grpc.status, details: string) => Object.assign(new Error(details), { code, details })

/** A listener on loopback. `cut` ends it and all its connections. */
async function relay(port: number, accept: (socket: net.Socket) => void) {
  const sockets = new Set<net.Socket>()
  const server = net.createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)))
    accept(socket)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    port: (server.address() as net.AddressInfo).port,
    cut: () => new Promise((resolve) => (server.close(resolve), sockets.forEach((socket) => socket.destroy()))),
  }
}

const serialPort = (mock: number) =>
  relay(0, (near) => {
    const far = net.connect({ host: '127.0.0.1', port: mock, noDelay: true })
    far.on('error', () => near.destroy())
    near.on('close', () => far.end().resume())
    near.pipe(far).pipe(near)
  })

export async function fakeLabgrid(spec: LabSpec): Promise<Lab & { queue(): Waiting[] }> {
  const resources = Object.entries(spec).flatMap(([group, { resources = {} }]) =>
    Object.entries(resources)
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([name, at]) => ({
        path: { exporter: EXPORTER, group, name },
        cls: 'serial' in at ? 'NetworkSerialPort' : 'NetworkService',
        at,
        place: '',
        relay: null as Awaited<ReturnType<typeof relay>>,
      })),
  )
  const places = Object.entries(spec).map(([name, place]) => ({
    ...place,
    name,
    matches: matchesOf(name, place),
    holder: '',
    token: '',
    held: [] as typeof resources,
  }))
  type Place = (typeof places)[number]
  const sessions = new Map<string, { user: string; stream: grpc.ServerDuplexStream<object, object> }>()
  const reservations = new Map<string, Waiting>()
  const log: string[] = []
  /** The coordinator serves one call at a time. */
  const lock = new PQueue({ concurrency: 1 })
  let tokens = 0
  let frozen = false

  const ofPlace = (place: Place) => ({
    place: { ...place, held: place.held.map(({ path, cls }) => `${EXPORTER}/${path.group}/${cls}/${path.name}`) },
  })
  function ofResource({ at, relay, ...resource }: (typeof resources)[number]) {
    const host = { text: '127.0.0.1' }
    const params =
      'serial' in at
        ? { host, port: relay ? { unsigned: relay.port } : {}, speed: { unsigned: 115200 }, protocol: { text: 'raw' } }
        : { address: host, port: { unsigned: at.service }, username: { text: 'none' } }
    return { resource: { ...resource, params, available: true } }
  }
  const publish = (update: object) => sessions.forEach(({ stream }) => stream.write({ updates: [update] }))
  const allocation = (token: string) => places.find((place) => place.token === token)

  function find(name: string) {
    const place = places.find((place) => place.name === name)
    if (!place) throw refusal(INVALID_ARGUMENT, `Place ${name} does not exist`)
    return place
  }

  function schedule() {
    const before = places.map(({ token }) => token)
    for (const place of places) if (!reservations.has(place.token)) place.token = ''
    for (const [token, { tags }] of reservations) {
      const suits = (place: Place) =>
        Object.entries(tags).every(([key, value]) => ({ ...place.tags, name: place.name })[key] === value)
      const free = places.find((place) => !place.holder && !place.token && suits(place))
      if (free && !allocation(token)) free.token = token
    }
    places.filter(({ token }, at) => token !== before[at]).forEach((place) => publish(ofPlace(place)))
  }

  async function acquire(name: string, user: string) {
    const place = find(name)
    if (place.holder) throw refusal(FAILED_PRECONDITION, `Place ${name} is already acquired`)
    if (place.token && reservations.get(place.token).owner !== user)
      throw refusal(PERMISSION_DENIED, `Place ${name} was not reserved for ${user}`)
    const wanted = resources.filter(({ path, cls }) =>
      place.matches.some(({ exporter, group, cls: kind, name = '*' }) =>
        picomatch.isMatch(`${EXPORTER}/${path.group}/${cls}/${path.name}`, `${exporter}/${group}/${kind}/${name}`),
      ),
    )
    if (wanted.some((resource) => resource.place))
      throw refusal(FAILED_PRECONDITION, `Failed to acquire resources for place ${name}`)
    for (const resource of wanted) {
      if ('serial' in resource.at) resource.relay = await serialPort(resource.at.serial)
      resource.place = name
      publish(ofResource(resource))
    }
    Object.assign(place, { holder: user, held: wanted })
    log.push(`acquire ${name} ${user}`)
    publish(ofPlace(place))
  }

  /** The serial port closes first, then its resource changes, and the place changes last. */
  async function release(name: string, holder?: string) {
    const place = find(name)
    if (!place.holder && !holder) throw refusal(FAILED_PRECONDITION, `Place ${name} is not acquired`)
    if (holder && place.holder !== holder) return
    for (const resource of place.held) {
      await resource.relay?.cut()
      publish(ofResource(Object.assign(resource, { place: '', relay: null })))
    }
    log.push(`release ${name} ${place.holder}`)
    publish(ofPlace(Object.assign(place, { holder: '', held: [] })))
    schedule()
  }

  function reservation(token: string) {
    if (!reservations.has(token)) throw refusal(FAILED_PRECONDITION, `Reservation ${token} does not exist`)
    const place = allocation(token)
    return {
      reservation: { token, state: RESERVATION_STATE[place ? (place.holder ? 'acquired' : 'allocated') : 'waiting'] },
    }
  }

  const unary = (serve: (request, user: () => string) => unknown) => (call, answer) => {
    const user = () => {
      if (!sessions.has(call.getPeer())) throw refusal(FAILED_PRECONDITION, 'Peer does not have a valid session')
      return sessions.get(call.getPeer()).user
    }
    if (!frozen) lock.add(async () => serve(call.request, user)).then((reply) => answer(null, reply ?? {}), answer)
  }

  const service = {
    stream(stream: grpc.ServerDuplexStream<object, object>) {
      const peer = stream.getPeer()
      stream.on('cancelled', () => sessions.delete(peer))
      stream.on('data', ({ startup, subscribe, sync }) => {
        if (frozen) return
        if (startup && sessions.has(peer)) stream.emit('error', refusal(grpc.status.UNKNOWN, 'A second session'))
        else if (startup) sessions.set(peer, { user: startup.user, stream })
        if (subscribe) stream.write({ updates: subscribe.places ? places.map(ofPlace) : resources.map(ofResource) })
        if (sync) stream.write({ sync })
      })
    },
    acquire: unary(({ place }, user) => acquire(place, user())),
    release: unary(({ place, holder }) => release(place, holder)),
    reserve: unary(({ filters }, user) => {
      const { tags = {} } = filters.main
      const wrong = Object.keys(tags).find((key) => !/^[a-z][a-z0-9_]/.test(key))
      if (wrong) throw refusal(INVALID_ARGUMENT, `Key ${wrong} is invalid`)
      const token = `T${++tokens}`
      reservations.set(token, { owner: user(), tags })
      schedule()
      return reservation(token)
    }),
    poll: unary(({ token }) => reservation(token)),
    cancel: unary(({ token }) => {
      reservation(token)
      reservations.delete(token)
      schedule()
    }),
  }

  const server = new grpc.Server()
  server.addService(SERVICE, service)
  const injector = server.createConnectionInjector(grpc.ServerCredentials.createInsecure())
  const listen = (port: number) => relay(port, (socket) => injector.injectConnection(socket))
  let listener = await listen(0)

  async function stop() {
    await listener.cut()
    await lock.onIdle()
    frozen = false
    sessions.clear()
    reservations.clear()
    for (const place of places) Object.assign(place, { holder: '', token: '', held: [] })
    for (const resource of resources) {
      await resource.relay?.cut()
      Object.assign(resource, { place: '', relay: null })
    }
  }

  return {
    address: `127.0.0.1:${listener.port}`,
    log,
    holderOf: (place) => find(place).holder || null,
    take: (place, user) => lock.add(() => acquire(place, user)),
    kick: (place) => lock.add(() => release(place)),
    queue: () => [...reservations].filter(([token]) => !allocation(token)).map(([, waiting]) => waiting),
    freeze() {
      frozen = true
    },
    stop,
    async start() {
      listener = await listen(listener.port)
    },
    async close() {
      await stop()
      server.forceShutdown()
    },
  }
}
