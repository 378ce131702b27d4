/** Each is a TCP port on 127.0.0.1. Behind `serial` is a mock that takes raw bytes. */
export type ResourceSpec = { service: number } | { serial: number }

export interface PlaceSpec {
  tags?: Record<string, string>
  aliases?: string[]
  comment?: string
  /** Exported as `exporter/PLACE/CLASS/NAME`. */
  resources?: Record<string, ResourceSpec>
  /** Patterns as `labgrid-client add-match` takes them, each with an optional new name. By default, its own resources. */
  matches?: [pattern: string, rename?: string][]
}

export type LabSpec = Record<string, PlaceSpec>

/** A coordinator with one exporter. Users are `host/user`. */
export interface Lab {
  address: string
  /** Lines like `acquire b1 host/user` and `release b1 host/user`, which names who had it. */
  readonly log: string[]
  holderOf(place: string): string | null
  take(place: string, user: string): Promise<void>
  /** Releases a place, whoever has it. */
  kick(place: string): Promise<void>
  /** The reservations that wait, oldest first. Only the fake gives them at once. */
  queue(): Waiting[] | Promise<Waiting[]>
  /** The coordinator keeps its connections and answers nothing, until `stop`. */
  freeze(): void
  /** Kills the coordinator, which loses its locks and reservations. Its exporter then closes each serial port and ends. */
  stop(): Promise<void>
  /** Starts both again, at the same address. */
  start(): Promise<void>
  close(): Promise<void>
}

export interface Waiting {
  owner: string
  tags: Record<string, string>
}

export const EXPORTER = 'exporter'

export const matchesOf = (place: string, { matches = [[`${EXPORTER}/${place}/*`]] }: PlaceSpec) =>
  matches.map(([pattern, rename]) => {
    const [exporter, group, cls, name] = pattern.split('/')
    return { exporter, group, cls, name, rename }
  })
