// A confined program's only way out of its own network.
import { Agent } from 'node:http'
import { connect, isIP, type LookupFunction, type Server, type Socket } from 'node:net'
import os from 'node:os'
import { pipeline } from 'node:stream'
import type { Server as ProxyServer, PrepareRequestFunctionOpts, PrepareRequestFunctionResult } from 'proxy-chain'
import type { ServedPorts } from '../../system/linux-offline'
import { atMost, coalesced } from '../../system/time'
import { addressesOf, type KnownInstruments, LOOKUP_MS } from './instruments'
import {
  type Endpoint,
  hostOf,
  isListed,
  isLoopback,
  placeOf,
  refusalOf,
  type Surroundings,
  type Target,
} from './rules'

const PROXY_PORT = 29_399
const FIRST_UNPRIVILEGED_PORT = 1024
const MAX_CONNECTIONS = 512
const MAX_REFUSALS = 20
/** How often open connections are judged again, since bench.yaml may have gained an instrument. */
const REVIEW_MS = 1000

const PROXY = `http://127.0.0.1:${PROXY_PORT}`
const DIRECT = 'localhost,127.0.0.1,::1,0.0.0.0'
const JAVA = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`)

/** The usual variables, in both of their spellings. */
export const PROXY_VARIABLES: Record<string, string> = Object.fromEntries(
  Object.entries({ HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, ALL_PROXY: PROXY, NO_PROXY: DIRECT }).flatMap(
    ([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ],
  ),
)

/** With those of the programs that ignore the usual ones, or let a proxy in their own settings outrank them. */
export function proxiedEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = 'npm_config_proxy npm_config_https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY CARGO_HTTP_PROXY'.split(' ')
  return {
    ...env,
    ...PROXY_VARIABLES,
    ...Object.fromEntries(own.map((name) => [name, PROXY])),
    ...Object.fromEntries(
      ['GRADLE_OPTS', 'MAVEN_OPTS'].map((name) => [name, [env[name] ?? [], JAVA].flat().join(' ')]),
    ),
    NODE_USE_ENV_PROXY: '1',
  }
}

/** The user's own proxy for a target, if they have one. */
export function upstreamOf(target: Endpoint, isHttp: boolean, env: NodeJS.ProcessEnv): string | null {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()]
  const proxy = variable(isHttp ? 'http_proxy' : 'https_proxy') ?? variable('all_proxy')
  if (!proxy || isListed(target, variable('no_proxy') ?? '')) return null
  return proxy.includes('://') ? proxy : `http://${proxy}`
}

/** Gives the addresses that were judged. A second lookup could give others. */
function pinned({ addresses }: Target): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }))
  return (_, options, done) =>
    process.nextTick(() => (options.all ? done(null, all) : done(null, all[0]?.address ?? '', all[0]?.family)))
}

export interface ProxyOptions {
  instruments: KnownInstruments
  /** Where a bench.yaml may be. */
  folders: string[]
  services: Endpoint[]
  /** The user's environment, which may name a proxy of theirs. */
  env: NodeJS.ProcessEnv
  /** Is told each refusal once. */
  refused(text: string): void
}

/** Serves one command: an HTTP proxy, and each service of this computer's loopback at its usual port. */
export class CommandProxy implements ServedPorts {
  readonly ports: number[]
  private readonly carried: Map<number, Endpoint>
  private readonly servers: Server[] = []
  /** Each open connection, with what it was last allowed to reach. */
  private readonly sockets = new Map<Socket, Target | null>()
  private readonly refusals = new Set<string>()
  private proxy: Promise<ProxyServer> | undefined
  private closed = false
  private timer: NodeJS.Timeout | undefined

  constructor(private readonly options: ProxyOptions) {
    const local = options.services.filter(({ host, port }) => isLoopback(host) && port >= FIRST_UNPRIVILEGED_PORT)
    this.carried = new Map(local.map((service) => [service.port, service]))
    this.carried.delete(PROXY_PORT)
    this.ports = [PROXY_PORT, ...this.carried.keys()]
  }

  listening(port: number, server: Server): void {
    // A command that was stopped as it began may hand a server out after its end.
    if (this.closed) return void server.close()
    this.servers.push(server)
    server.maxConnections = MAX_CONNECTIONS
    server.on('connection', (socket) => {
      this.timer ??= setInterval(() => void this.review(), REVIEW_MS)
      socket.allowHalfOpen = true
      // A client that goes away is no fault of Benchgate's.
      socket.setNoDelay().on('error', () => {})
      this.sockets.set(socket, null)
      socket.once('close', () => this.sockets.delete(socket))
      const service = this.carried.get(port)
      void (service ? this.carry(socket, service) : this.serve(socket)).catch(() => socket.destroy())
    })
  }

  close(): void {
    this.closed = true
    clearInterval(this.timer)
    for (const server of this.servers) server.close()
    for (const socket of this.sockets.keys()) socket.destroy()
  }

  private readonly surroundings = coalesced(async (): Promise<Surroundings> => {
    const { instruments, folders, services } = this.options
    await instruments.read(folders)
    const interfaces = Object.values(os.networkInterfaces()).flatMap((all = []) =>
      all.flatMap(({ cidr }) => cidr ?? []),
    )
    return { instruments: await instruments.resolved(), services, interfaces }
  })

  private refusalOf(target: Target, surroundings: Surroundings): string | null {
    const refusal = refusalOf(target, surroundings)
    if (refusal && !this.refusals.has(refusal) && this.refusals.size < MAX_REFUSALS) {
      this.refusals.add(refusal)
      this.options.refused(refusal)
    }
    return refusal
  }

  private async review(): Promise<void> {
    // If nothing can be judged, nothing stays open.
    const surroundings = await this.surroundings().catch(() => null)
    for (const [socket, target] of this.sockets) {
      if (target && (!surroundings || this.refusalOf(target, surroundings))) socket.destroy()
    }
  }

  private async judge(socket: Socket, target: Target): Promise<{ refusal: string | null; isOwn: boolean }> {
    const surroundings = await this.surroundings()
    const refusal = this.refusalOf(target, surroundings)
    if (!refusal && this.sockets.has(socket)) this.sockets.set(socket, target)
    return { refusal, isOwn: placeOf(target, surroundings.interfaces) === 'own' }
  }

  private async carry(socket: Socket, service: Endpoint): Promise<void> {
    const target = { ...service, addresses: await addressesOf(service.host) }
    if ((await this.judge(socket, target)).refusal) return void socket.destroy()
    const far = connect({ ...service, lookup: pinned(target), allowHalfOpen: true, noDelay: true })
    // The client sees any failure as its connection's end.
    pipeline(socket, far, socket, () => {})
  }

  /** The library is loaded only now, since most commands never connect. */
  private async serve(socket: Socket): Promise<void> {
    this.proxy ??= import('proxy-chain').then(
      ({ Server }) => new Server({ authRealm: 'Benchgate', prepareRequestFunction: (asked) => this.route(asked) }),
    )
    ;(await this.proxy).server.emit('connection', socket)
  }

  private async route({
    request,
    hostname,
    port,
    isHttp,
  }: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const { RequestError } = await import('proxy-chain')
    // What is passed on is spelt as it was judged. A login in a URL is not sent, and a faulty one would throw later.
    const url = Object.assign(new URL((isHttp && request.url) || `http://${hostname}`), { username: '', password: '' })
    request.url = isHttp ? url.href : `${url.hostname}:${port}`
    const target: Target = { host: hostOf(url.hostname), port, addresses: [] }
    const upstream = upstreamOf(target, isHttp, this.options.env)
    // Behind a company's proxy, this computer may know no outside name.
    const lookedUp = addressesOf(target.host).then((found) => target.addresses.push(...found))
    await (upstream ? atMost(LOOKUP_MS, lookedUp) : lookedUp)
    const { refusal, isOwn } = await this.judge(request.socket, target)
    if (refusal) throw new RequestError(`${refusal}\n`, 403)
    if (upstream && !isOwn) return { upstreamProxyUrl: upstream, httpAgent: new Agent() }
    if (target.addresses.length === 0) throw new RequestError(`The name ${target.host} was not found.\n`, 502)
    // A connection that was kept from another request may lead to an address that is refused by now.
    return {
      dnsLookup: pinned(target) as NonNullable<PrepareRequestFunctionResult>['dnsLookup'],
      httpAgent: new Agent(),
    }
  }
}
