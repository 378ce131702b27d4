// An operation may take several messages, such as a mode and then a level. One of them stands for all of it.
import { LINK_COMMANDS } from '../link-commands'
import type { Command, Device, Operation } from '../model'
import { MAX_REPLY_BYTES } from '../protocols/any-reply'
import { Block } from '../protocols/block'
import { ImageReader } from '../protocols/image'
import { controlLinesIn } from '../protocols/route'
import { spellText } from '../protocols/text-form'
import { nameOf, requestOf } from '../wire'
import { asGiven, NotUnderstood, type Understood } from './interpreter'
import { setting } from './value'

/** One way to ask for an operation. `Part` is a message as an interpreter compares it. */
export interface Script<Part> {
  device: Device
  operation: Operation
  kind: Command['kind']
  /** The value that it sets, where the operation takes keys. */
  key: string | null
  parts: Part[]
  /** The part at which the operation is carried out: the first with a value, or else the last. */
  main: number
}

/** A part of a script that a message fits. `values` are the numbers in it, by the name of their setting. */
export interface Match<Part> {
  script: Script<Part>
  index: number
  values: [name: string, value: number][]
}

/** Turns the wire texts of an operation into parts. `valued` marks those that a key's text has been put into. */
export type Parse<Part> = (
  texts: { text: string; valued: boolean }[],
  operation: Operation,
) => { parts: Part[]; main: number }[]

const hasSlot = (text: string): boolean => /\{\w+\}/.test(text)

/** For protocols in which each text is one message. */
export function partByPart<Part>(toPart: (text: string, operation: Operation) => Part | null): Parse<Part> {
  return (texts, operation) => {
    const parts = texts.flatMap(({ text, valued }) => {
      const part = toPart(text, operation)
      return part === null ? [] : { part, valued }
    })
    const main = parts.findIndex(({ valued }) => valued)
    return parts.length ? [{ parts: parts.map(({ part }) => part), main: main < 0 ? parts.length - 1 : main }] : []
  }
}

/** `withKey` puts a key's wire text into a `send`. */
export function scriptsOf<Part>(
  device: Device,
  parse: Parse<Part>,
  withKey: (text: string, wire: string, operation: Operation) => string = (text, wire) => spellText(text, wire),
): Script<Part>[] {
  const { operations, select = [], onOpen = [], onClose = [] } = device.profile ?? {}
  return [...(operations?.values() ?? []), ...select, ...onOpen, ...onClose].flatMap((operation) => {
    const { name, send, query, readback, takesValue, values } = operation
    const script = (
      kind: Command['kind'],
      lines: string[],
      [key, wire]: [string | null, string] = [null, ''],
    ): Script<Part>[] => {
      const texts = lines
        .filter((text) => text.includes('{value}') || !controlLinesIn(text))
        .map((text) => ({
          text: key === null ? text : withKey(text, wire, operation),
          valued: kind === 'set' && text.includes('{value}'),
        }))
      return parse(texts, operation).map((parsed): Script<Part> => ({ device, operation, kind, key, ...parsed }))
    }
    const spellings = device.profile?.gated.spellings[name] ?? []
    if (!takesValue) {
      const own = operation.trace || operation.image ? [] : send
      const ways = [query ? [...own, query] : send, ...spellings.map((text) => [text])]
      return ways.flatMap((lines) => script(query ? 'measure' : 'do', lines))
    }
    const sets = [send, ...spellings.filter(hasSlot).map((text) => [text])]
    const reads = readback ? [readback, ...spellings.filter((text) => !hasSlot(text))] : []
    return [
      ...sets.flatMap((lines) =>
        values ? [...values].flatMap((key) => script('set', lines, key)) : script('set', lines),
      ),
      ...reads.flatMap((text) => script('measure', [text])),
    ]
  })
}

function commandsOf<Part>({ script, values }: Match<Part>): [sent: Command, asked: Command][] {
  const { device, operation, kind, key } = script
  if (kind !== 'set') {
    // A trace or an image goes to the client as it comes, from the source and in the format that the client chose.
    const reader = operation.trace ? new Block(MAX_REPLY_BYTES, true) : operation.image ? new ImageReader() : null
    const asked = reader ? { ...operation, send: [], reader } : operation
    return [
      [
        { kind, device, operation: asked },
        { kind, device, operation },
      ],
    ]
  }
  const numbers = values.flatMap(([name, value]) => {
    const named = device.profile?.operations.get(name)
    return named ? [setting(device, named, value)] : []
  })
  return key === null ? numbers : [...numbers, setting(device, operation, key)]
}

/** Decides which operation a message stands for, from the messages that came before it. */
export class Sequencer<Part> {
  /** When each part that is not a main one was last heard. */
  private readonly heard = new Map<Part, number>()
  /** By device: an operation that has been begun, and so has not reached the instrument. */
  private readonly begun = new Map<Device, Script<Part>>()
  /** By device: the last operation of several parts that was carried out. */
  private readonly last = new Map<Device, Operation>()
  private count = 0

  /**
   * Null when nothing is sent for the message now. A part of an operation goes out with the rest of it. Benchgate selects
   * a unit when it needs it, and closes it when it lets go.
   */
  take(all: Match<Part>[]): Understood | null {
    const names = all.map(({ script }) => script.operation.name)
    if (names.includes(LINK_COMMANDS.select) || names.includes(LINK_COMMANDS.on_close)) return null
    // An operation with the same text has its own class, and is logged.
    const own = all.filter(({ script }) => script.operation.name !== LINK_COMMANDS.on_open)
    const matches = own.some(({ script, index }) => index === script.main) ? own : all
    const mains = matches.filter(({ script, index }) => index === script.main)
    const ready = mains.filter(({ script }) => this.isReady(script, mains))
    const latest = Math.max(...ready.map(({ script }) => this.heardAt(script)))
    const chosen = ready.filter(({ script }) => this.heardAt(script) === latest)
    const asides = matches.filter(({ script, index }) => index !== script.main)
    for (const { script, index } of asides) {
      this.heard.set(script.parts[index] as Part, ++this.count)
      const isNew = index < script.main && this.last.get(script.device) !== script.operation
      if (isNew && chosen.length === 0) this.begun.set(script.device, script)
    }
    const isAlone = matches.every(({ script }) => script.parts.length === 1)
    if (chosen.length > 0) return this.carryOut(chosen, isAlone)
    if (asides.length > 0) return null
    const ends = [...new Set(mains.map(({ script }) => nameOf(script)))].join(' or ')
    throw new NotUnderstood(`It is the end of ${ends}, which was not begun.`, 'Send all of it, as the profile has it.')
  }

  /** A setting or a reading may be asked for by its main part alone, unless that could be another's. */
  private isReady(script: Script<Part>, mains: Match<Part>[]): boolean {
    if (script.parts.slice(0, script.main).every((part) => this.heard.has(part))) return true
    const isPlain = script.kind === 'set' || script.operation.class === 'read'
    return isPlain && mains.every((other) => other.script.operation.name === script.operation.name)
  }

  private heardAt({ parts, main }: Script<Part>): number {
    return Math.max(0, ...parts.slice(0, main).map((part) => this.heard.get(part) ?? 0))
  }

  /** A reading is taken once. A command that fits several devices, such as a common switch, is for each of them. */
  private carryOut(chosen: Match<Part>[], isAlone: boolean): Understood {
    const isRead = ({ script }: Match<Part>): boolean =>
      script.kind === 'measure' && (script.operation.takesValue || script.operation.class === 'read')
    const read = chosen.find(isRead)
    const sent = read
      ? [read]
      : chosen.filter((match) => chosen.find(({ script }) => script.device === match.script.device) === match)
    const commands = sent.flatMap((match) => commandsOf(match).map(([command]) => command))
    for (const { script } of sent) this.note(script)
    for (const command of read ? [] : commands) this.requireFinished(command)
    // A reader of bytes serves once.
    const repeats = isAlone && read !== undefined && !commands[0]?.operation.reader
    return { commands, also: read ? [] : chosen.flatMap(commandsOf).flat(), repeats, answer: asGiven }
  }

  private note(script: Script<Part>): void {
    const { device, operation, parts, kind } = script
    if (parts.length === 1) return
    this.last.set(device, operation)
    this.begun.delete(device)
    // An action must be asked for in full each time.
    if (kind === 'do') for (const part of parts) this.heard.delete(part)
  }

  /** An output must not come on in another mode than the client believes that it has chosen. */
  private requireFinished(command: Command): void {
    const begun = this.begun.get(command.device)
    const request = begun && requestOf(command)
    if (!request || request.class !== 'actuate' || request.towardsSafe) return
    const message = `${nameOf(begun)} was begun and not finished, so the instrument has had none of it.`
    throw new NotUnderstood(message, `Send the rest of it first: ${begun.operation.send.join(', ')}.`)
  }
}
