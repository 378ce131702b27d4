// May a standing approval go on through this change to bench.yaml or a profile? It may if the change can alter neither
// what is sent nor what counts as safe. The keys that may change are listed, so any other change needs the operator.

type Keys = Record<string, unknown>

/** Words for people, and what only a rehearsal or a report uses. */
const OF_DEVICE = ['description', 'calibration']
const OF_PROFILE = ['description', 'simulator']
const OF_ABOUT = ['maker', 'models', 'connections', 'sources', 'notes']
const OF_ANY = ['description', 'sim']
/** How the reply to a reading is understood. */
const OF_READING = [
  ...['reply', 'until', 'lines', 'line', 'field', 'after', 'separator', 'start', 'length', 'bit', 'type', 'hex'],
  ...['signed', 'width', 'scale', 'offset', 'unit', 'values', 'no_reading', 'plausible', 'uncertainty', 'timeout'],
]

const isKeys = (value: unknown): value is Keys => typeof value === 'object' && value !== null && !Array.isArray(value)
const keysOf = (value: unknown): Keys => (isKeys(value) ? value : {})

const without = (value: unknown, keys: string[]): unknown =>
  isKeys(value) ? Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key))) : value

/** The same, with one key's value edited if it has that key. */
const editing = (value: unknown, key: string, edit: (part: unknown) => unknown): unknown =>
  isKeys(value) && Object.hasOwn(value, key) ? { ...value, [key]: edit(value[key]) } : value

const eachOf =
  (edit: (part: unknown, name: string) => unknown) =>
  (parts: unknown): unknown =>
    Array.isArray(parts)
      ? parts.map((part) => edit(part, ''))
      : Object.entries(keysOf(parts)).map(([name, part]) => [name, edit(part, name)])

/** Order counts: devices go off in the order in which they are written. */
const areSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b)

/** `approved` and `now` are bench.yaml as YAML reads it. */
export function benchStands(approved: unknown, now: unknown): boolean {
  const weighty = (bench: unknown): unknown =>
    editing(
      bench,
      'devices',
      eachOf((device) => without(device, OF_DEVICE)),
    )
  return areSame(weighty(approved), weighty(now))
}

/**
 * `relied` are the readings that something sent, or the bench's state, depends on. An `ack` may be given where none was
 * approved: that is one more thing to check, and it takes the place of no readback.
 */
export function profileStands(approved: unknown, now: unknown, relied: ReadonlySet<string>): boolean {
  const { ack, until, prompt, operations } = keysOf(approved)
  const hadAck = (ack ?? until ?? prompt) !== undefined
  const mayChange = (name: string): string[] => {
    const operation = keysOf(keysOf(operations)[name])
    return [
      ...OF_ANY,
      ...(hadAck || operation.ack !== undefined ? [] : ['ack']),
      ...(operation.class === 'read' && !relied.has(name) ? OF_READING : []),
    ]
  }
  const edits: Record<string, (part: unknown) => unknown> = {
    about: (about) => without(about, OF_ABOUT),
    identity: (identity) => without(identity, OF_ANY),
    channels: eachOf((channel) => without(channel, OF_ANY)),
    operations: eachOf((operation, name) => without(operation, mayChange(name))),
  }
  const weighty = (profile: unknown): unknown =>
    Object.entries(edits).reduce(
      (rest, [key, edit]) => editing(rest, key, edit),
      without(profile, hadAck ? OF_PROFILE : [...OF_PROFILE, 'ack']),
    )
  return areSame(weighty(approved), weighty(now))
}
