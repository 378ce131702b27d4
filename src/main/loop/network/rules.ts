// Which connections a confined program may make. No I/O.
import ipaddr from 'ipaddr.js'
import { hostAndPort } from '../../instruments/connection'

export interface Endpoint {
  /** As `hostOf` gives it. */
  host: string
  port: number
}

/** An endpoint with the addresses that its name has now. */
export interface Target extends Endpoint {
  addresses: string[]
}

export interface Instrument extends Omit<Target, 'port'> {
  /** It matters only on this computer, where an instrument may be beside a model. Null if it is not known. */
  port: number | null
  /** What a refusal calls it. */
  label: string
}

export interface Surroundings {
  instruments: Instrument[]
  /** The models, registries and other servers that the user has named. */
  services: Endpoint[]
  /** This computer's addresses, each with the length of its network's prefix: `192.168.1.5/24`. */
  interfaces: string[]
}

type Address = ipaddr.IPv4 | ipaddr.IPv6

const HTTPS_PORT = 443
const LOCALHOST = ['localhost', '127.0.0.1', '::1', '0.0.0.0']
const OWN_RANGES = ['loopback', 'unspecified']
const LOCAL_RANGES = ['private', 'linkLocal', 'uniqueLocal', 'carrierGradeNat', 'multicast', 'broadcast']
/** Where an IPv6 address carries an IPv4 one: mapped, translated, NAT64 and 6to4. */
const IPV4_AT: Partial<Record<string, number>> = { ipv4Mapped: 12, rfc6145: 12, rfc6052: 12, '6to4': 2 }

function addressOf(text: string): Address {
  const address = ipaddr.parse(text.replace(/%.*/, ''))
  const at = IPV4_AT[address.range()]
  return at === undefined ? address : ipaddr.fromByteArray(address.toByteArray().slice(at, at + 4))
}

const isIn = (address: Address, [network, bits]: [Address, number]): boolean =>
  address.kind() === network.kind() && address.match(network, bits)

export const isAddress = (host: string): boolean => ipaddr.isValid(host)

/** One spelling for each name or address, without brackets. */
export function hostOf(written: string): string {
  const host = written.toLowerCase().replace(/^\[|]$|\.$/g, '')
  return isAddress(host) ? addressOf(host).toString() : host
}

/** From a URL, or `host:port`. Null for anything else. */
export function endpointOf(written: string): Endpoint | null {
  const text = written.includes('://') ? written : `tcp://${written}`
  if (!URL.canParse(text)) return null
  const { protocol, hostname, port } = new URL(text)
  const number = Number(port) || { 'http:': 80, 'https:': HTTPS_PORT }[protocol]
  return hostname && number ? { host: hostOf(hostname), port: number } : null
}

export const isLoopback = (host: string): boolean =>
  host === 'localhost' || (isAddress(host) && OWN_RANGES.includes(addressOf(host).range()))

/** Whether a host is in a list such as NO_PROXY: names with their subdomains, addresses, ranges, or `*`. */
export function isListed({ host, port }: Endpoint, list: string): boolean {
  return list.split(/[\s,]+/).some((entry) => {
    if (ipaddr.isValidCIDR(entry)) return isAddress(host) && isIn(addressOf(host), ipaddr.parseCIDR(entry))
    const name = entry.replace(/^\*?\./, '')
    const listed = (!isAddress(name) && endpointOf(name)) || { host: hostOf(name), port }
    return entry === '*' || (listed.port === port && `.${host}`.endsWith(`.${listed.host}`))
  })
}

export function placeOf({ host, addresses }: Omit<Target, 'port'>, interfaces: string[]): 'own' | 'lan' | 'outside' {
  const networks = interfaces.map((each) => ipaddr.parseCIDR(each))
  const isOwn = (text: string): boolean =>
    isLoopback(text) || networks.some(([own]) => own.toString() === addressOf(text).toString())
  const isNear = (address: Address): boolean =>
    LOCAL_RANGES.includes(address.range()) || networks.some((network) => isIn(address, network))
  if (isLoopback(host) || addresses.some(isOwn)) return 'own'
  return addresses.map(addressOf).some(isNear) ? 'lan' : 'outside'
}

const namesOf = ({ host, addresses }: Omit<Target, 'port'>): string[] => [host, ...addresses.map(hostOf)]

/** Why a connection may not be made. Null if it may. */
export function refusalOf(target: Target, { instruments, services, interfaces }: Surroundings): string | null {
  const refused = `Benchgate refused a connection to ${hostAndPort(target)}`
  const place = placeOf(target, interfaces)
  const names = namesOf(target)
  const instrument = instruments.find((each) =>
    placeOf(each, interfaces) === 'own'
      ? place === 'own' && each.port === target.port
      : namesOf(each).some((name) => names.includes(name)),
  )
  if (instrument) {
    return `${refused}: that is ${instrument.label}. Use a simulator, or reach it through Benchgate after an approval.`
  }
  const isTarget = ({ host, port }: Endpoint): boolean =>
    port === target.port && (host === target.host || (LOCALHOST.includes(host) && LOCALHOST.includes(target.host)))
  // An instrument that nobody has listed yet is likely to be near, and unlikely to be driven over HTTPS.
  if (place === 'outside' || (place === 'lan' && target.port === HTTPS_PORT) || services.some(isTarget)) return null
  const where = place === 'own' ? 'this computer' : 'the local network'
  return `${refused}, on ${where}. If that is no instrument, the operator can add it to "network" in loop.yaml.`
}
