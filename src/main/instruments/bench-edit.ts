import { isDeepStrictEqual } from 'node:util'
import { Document, isMap, isNode, isScalar, parseDocument, visit } from 'yaml'
import { BenchError } from '../../shared/errors'

export type DeviceEntry = Record<string, string | Record<string, string>>

const OPTIONS = { schema: 'failsafe' } as const

function render(name: string, entry: DeviceEntry, flow: boolean, indent: number): string {
  // The core schema quotes `0012345`, so that other YAML readers keep it as text too.
  const document = new Document({ [name]: entry })
  visit(document, {
    Map: (_, map, path) => void (map.flow = path.length > (flow ? 1 : 3)),
    Pair: (_, { key, value }) => {
      if (isScalar(key) && isScalar(value) && /^(baud|port)$/.test(String(key.value))) {
        if (/^[1-9]\d{0,8}$/.test(String(value.value))) value.value = Number(value.value)
      }
    },
  })
  return document.toString({ lineWidth: 0, indent }).trimEnd()
}

function spliced(text: string, name: string, entry: DeviceEntry): string {
  const eol = /\r\n|\n/.exec(text)?.[0] ?? '\n'
  const columnOf = (at: number): number =>
    text
      .slice(0, at)
      .replace(/^\uFEFF/, '')
      .split('\n')
      .at(-1)?.length ?? 0
  const block = (margin: number): string[] =>
    render(name, entry, false, Math.max(2, margin))
      .split('\n')
      .map((line) => ' '.repeat(margin) + line)
  const insert = (at: number, added: string): string => text.slice(0, at) + added + text.slice(at)
  const linesAfter = (at: number, lines: string[]): string => {
    const next = text.indexOf('\n', at - 1) + 1
    return insert(next || text.length, `${next ? '' : eol}${lines.join(eol)}${eol}`)
  }

  const root = parseDocument(text, OPTIONS).contents
  const devices = isMap(root) ? root.get('devices', true) : undefined
  if (!isMap(devices)) return linesAfter(root?.range[1] ?? text.length, ['devices:', ...block(2)])
  const [start = 0, end = 0] = devices.range ?? []
  if (!devices.flow) return linesAfter(end, block(columnOf(start)))
  const last = devices.items.at(-1)?.value
  const inline = render(name, entry, true, 2).replace(/\n\s*/g, ' ')
  return isNode(last) && last.range ? insert(last.range[1], `, ${inline}`) : insert(start + 1, ` ${inline} `)
}

/** bench.yaml with one more device, last in the order of the safe lists. Every byte that was there stays. */
export function withDevice(text: string, name: string, entry: DeviceEntry): string {
  const before = parseDocument(text, OPTIONS).toJS() as { devices?: object }
  if (Object.hasOwn(before.devices ?? {}, name)) {
    throw new BenchError('input', `bench.yaml has a device named ${name} already.`, 'Choose another name.')
  }
  const changed = spliced(text, name, entry)
  const after = parseDocument(changed, OPTIONS)
  const wanted = { ...before, devices: { ...before.devices, [name]: entry } }
  if (after.errors.length === 0 && isDeepStrictEqual(after.toJS(), wanted)) return changed
  const message = 'bench.yaml is laid out so that a device cannot be added without rewriting it.'
  throw new BenchError('input', message, `Add this under devices by hand: \`${render(name, entry, true, 2)}\``)
}
