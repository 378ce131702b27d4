// The instruments on the network that a confined program is kept from.
import { lookup } from 'node:dns/promises'
import { stat } from 'node:fs/promises'
import { isIP } from 'node:net'
import PQueue from 'p-queue'
import { isOnLan, parseConnection } from '../../instruments/connection'
import { coordinatorAddress } from '../../instruments/labgrid/keys'
import { BENCH_FILE } from '../../instruments/setup-files'
import { readText } from '../../system/files'
import { resolveInside } from '../../system/paths'
import { atMost } from '../../system/time'
import { MAX_YAML_CHARS, YamlNode } from '../../system/yaml'
import { endpointOf, hostOf, type Instrument, isAddress } from './rules'

export const LOOKUP_MS = 5000
const FRESH_MS = 60_000
const PORT_MAPPER = 111

/** Hosts that can be told in any text. They are in `external` devices, and in a bench.yaml that does not parse. */
const HOSTS = [
  /(?<![\w.])(?<host>\d{1,3}(?:\.\d{1,3}){3})(?!\.?\w)(?:::?(?<port>\d+))?/g,
  /\[(?<host>[\da-f:.]{2,45})](?:::?(?<port>\d+))?/gi,
  /(?:\bTCPIP\d*::|\b(?:socket|rfc2217):\/\/)(?<host>[\w.-]+)(?:::?(?<port>\d+))?/gi,
  /(?<![\w.-])(?<host>[\w-]+\.local)\b/gi,
]

type Named = Omit<Instrument, 'addresses'>

/** The user is told of bench.yaml's faults elsewhere. Here one fault must not hide the other devices. */
function unlessFaulty(read: () => Named[]): Named[] {
  try {
    return read()
  } catch {
    return []
  }
}

/** It lets anybody acquire a place, or release ours. */
function coordinatorIn(text: string): Named[] {
  return unlessFaulty(() => {
    const written = YamlNode.parse(text, { file: BENCH_FILE, line: 1 }).get('labgrid').get('coordinator')
    const endpoint = endpointOf(written.as(coordinatorAddress))
    return endpoint ? [{ ...endpoint, label: "labgrid's coordinator" }] : []
  })
}

function devicesIn(text: string): Named[] {
  return unlessFaulty(() => {
    const devices = YamlNode.parse(text, { file: BENCH_FILE, line: 1 }).get('devices')
    return Object.keys(devices.value ?? {}).flatMap((name) =>
      unlessFaulty(() => {
        const connection = parseConnection(devices.get(name), name)
        if (!isOnLan(connection)) return []
        const label = `the instrument "${name}"`
        return [{ host: hostOf(connection.host), port: connection.port ?? PORT_MAPPER, label }]
      }),
    )
  })
}

export function instrumentsIn(text: string): Named[] {
  const uncommented = text.replace(/(^|\s)#.*/gm, '')
  const mentioned = HOSTS.flatMap((pattern) => [...uncommented.matchAll(pattern)]).flatMap(
    ({ 0: whole, groups: { host = '', port } = {} }) =>
      whole.startsWith('[') && isIP(host) !== 6
        ? []
        : [{ host: hostOf(host), port: Number(port) || null, label: `an address in ${BENCH_FILE}` }],
  )
  return [...devicesIn(text), ...coordinatorIn(text), ...mentioned]
}

/** Node runs two lookups at a time. One is left free, so that a safe list never waits for an agent's. */
const lookups = new PQueue({ concurrency: 1 })

/** None if the name is not known. */
export async function addressesOf(host: string, priority: number = 0): Promise<string[]> {
  if (isAddress(host)) return [host]
  const found = await lookups.add(() => lookup(host, { all: true }).catch(() => []), { priority })
  return found.map(({ address }) => address)
}

/** An agent may have put anything in the file's place. */
async function readBench(folder: string): Promise<string | null> {
  const file = await resolveInside(folder, BENCH_FILE)
  const entry = file === null ? null : await stat(file)
  return file && entry?.isFile() && entry.size <= MAX_YAML_CHARS ? readText(file) : null
}

/** It forgets no instrument and no address, so that taking one out of bench.yaml opens nothing. */
export class KnownInstruments {
  private readonly known = new Map<string, Instrument & { lookedUpMs: number; found: Promise<void> | null }>()
  /** The text that each source last had. */
  private readonly texts = new Map<string, string>()

  /** `approved` gives bench.yaml as it was last approved. */
  constructor(private readonly approved: () => string | undefined) {}

  async read(folders: string[]): Promise<void> {
    this.take('', this.approved())
    // A file that cannot be read adds nothing, and what was known stays.
    for (const folder of folders) this.take(folder, await readBench(folder).catch(() => null))
  }

  private take(source: string, text: string | null | undefined): void {
    if (!text || this.texts.get(source) === text) return
    this.texts.set(source, text)
    for (const each of instrumentsIn(text)) {
      const key = `${each.host} ${each.port}`
      if (!this.known.has(key)) this.known.set(key, { ...each, addresses: [], lookedUpMs: -Infinity, found: null })
    }
  }

  /** It waits only for a name's first lookup, since that of an instrument which is switched off can take seconds. */
  async resolved(): Promise<Instrument[]> {
    const all = [...this.known.values()]
    for (const each of all.filter(({ lookedUpMs }) => performance.now() - lookedUpMs > FRESH_MS)) {
      each.lookedUpMs = performance.now()
      const lookedUp = addressesOf(each.host, each.found ? -1 : 0).then((found) => {
        each.addresses = [...new Set([...each.addresses, ...found])]
      })
      each.found ??= atMost(LOOKUP_MS, lookedUp)
    }
    await Promise.all(all.map(({ found }) => found))
    return all
  }
}
