import type { Entry } from '../../ledger/events'
import { holds, seenBy } from '../../ledger/excerpt'
import { headFileOf, MIRROR_FOLDER, mirrorOf, mirrorPath, secondMirrorPath } from '../../ledger/mirror'
import { type Copy, headsIn, parseMirror, writeCopy } from '../../ledger/mirror-files'
import type { Site } from '../../station/station'
import { isMarker } from '../../system/conflicts'
import { readText, remove } from '../../system/files'
import { writableInside } from '../../system/paths'
import { GitVersions } from '../git-versions'
import type { Ledgers } from '../read-history'
import { entriesOf } from '../verify'
import { SIDES, type Sides } from './sides'

type Mirror = Ledgers['mirrors'][number]

const lastOf = ({ entries }: { entries: Entry[] }): string => entries.at(-1)?.hash ?? ''
const isSound = (copy: Copy): boolean => !copy.fault && copy.entries.length > 0

/** The mirrors that either side brought. Settling the conflict for one side drops the other's. */
async function ofSides(sides: Sides): Promise<Copy[]> {
  const copies: Copy[] = []
  for (const side of sides.fresh ? SIDES : []) {
    for (const name of (await sides.files(side, MIRROR_FOLDER)).filter((each) => each.endsWith('.jsonl'))) {
      const [text, head] = await Promise.all([sides.text(side, name), sides.text(side, headFileOf(name))])
      copies.push(...parseMirror(text ?? '', head, false).copies)
    }
  }
  return copies
}

/** Looks through git for the mirrors that hold these entries. */
async function ofPast(root: string, wanted: string[]): Promise<Copy[]> {
  const git = new GitVersions(root, [MIRROR_FOLDER])
  const copies: Copy[] = []
  const lacking = (): string[] => wanted.filter((hash) => !copies.some((copy) => holds(copy, hash)))
  for (const [name, blobs] of wanted.length ? await git.versions() : []) {
    for (const blob of name.endsWith('.jsonl') ? blobs : []) {
      const text = await git.text(blob)
      if (!lacking().some((hash) => text.includes(`"hash":"${hash}","sig"`))) continue
      for (const head of (await git.versions()).get(headFileOf(name)) ?? []) {
        const found = parseMirror(text, await git.text(head), false).copies.filter(isSound)
        if (copies.push(...found) && found.length) break
      }
      if (lacking().length === 0) return copies
    }
  }
  return copies
}

/** Whether all that a faulty mirror holds is in one of the sound ledgers, so that to remove it loses nothing. */
async function isSuperseded({ file, headFile }: Mirror, lines: Set<string>, hashes: Set<string>): Promise<boolean> {
  const text = (file && (await readText(file))) ?? ''
  const heads = headsIn(headFile && (await readText(headFile)))
  return (
    text.split(/\r?\n/).every((line) => line === '' || isMarker(line) || lines.has(line)) &&
    heads.every((head) => hashes.has(/"hash":\s*"(\w+)"/.exec(head)?.[1] ?? ''))
  )
}

/**
 * Gives each other ledger a sound mirror, as long as any copy that can be found. The station's own is left to its
 * ledger to write. Gives the names of the files that change.
 */
export async function settleMirrors(site: Site, ledgers: Ledgers, sides: Sides): Promise<string[]> {
  const { own, mirrors, kept, history } = ledgers
  const copies = [...mirrors.flatMap((mirror) => mirror.copies), ...kept, ...(await ofSides(sides))].filter(isSound)
  const present = new Set([own, ...copies].flatMap(({ entries }) => entries.map(({ hash }) => hash)))
  const seen = [history.own, ...history.others].flatMap(seenBy).map(({ hash }) => hash)
  copies.push(
    ...(await ofPast(
      site.root,
      [...new Set(seen)].filter((hash) => !present.has(hash)),
    )),
  )

  const longest: Copy[] = []
  for (const copy of copies.sort((a, b) => b.entries.length - a.entries.length)) {
    if (![own, ...longest].some((other) => holds(other, lastOf(copy)))) longest.push(copy)
  }
  const faulty = mirrors.filter(({ fault }) => fault)
  const entries = faulty.length ? entriesOf({ ...ledgers, mirrors: [], kept: longest }) : []
  const [lines, hashes] = [
    new Set(entries.map((each) => JSON.stringify(each))),
    new Set(entries.map(({ hash }) => hash)),
  ]
  const superseded: Mirror[] = []
  for (const mirror of faulty) if (await isSuperseded(mirror, lines, hashes)) superseded.push(mirror)

  const taken = new Set(mirrors.map(({ name }) => name))
  const written = new Set<Mirror>()
  const changed: string[] = []
  for (const copy of longest) {
    const [first, key] = [copy.entries[0]?.hash ?? '', copy.key?.fingerprint ?? '']
    const isStart = (other: Copy): boolean => other.entries.length > 0 && holds(copy, lastOf(other))
    const usable = mirrors.filter((mirror) => (!mirror.fault || superseded.includes(mirror)) && !written.has(mirror))
    if (usable.some(({ fault, copies: [found] }) => !fault && found && lastOf(found) === lastOf(copy))) continue
    const place = usable.find((mirror) => mirror.copies.length > 0 && mirror.copies.every(isStart))
    const isOwnKey = key === history.own.key && own.entries.length > 0
    const names = [
      ...(isOwnKey ? [] : [mirrorPath(key)]),
      secondMirrorPath(key, first),
      secondMirrorPath(key, lastOf(copy)),
    ]
    // The second name of a copy that has parted from the station's own ledger is that ledger's to use.
    const free = names.filter((name) => first !== own.entries[0]?.hash || name === names.at(-1))
    const name = place?.name ?? free.find((each) => !taken.has(each)) ?? (names.at(-1) as string)
    await writeCopy(await writableInside(place?.checkout ?? site.identity, name), copy)
    if (place) written.add(place)
    taken.add(name)
    changed.push(name)
  }
  for (const mirror of superseded.filter((each) => !written.has(each) && !changed.includes(each.name))) {
    for (const file of [mirror.file, mirror.headFile]) if (file) await remove(file)
    changed.push(mirror.name)
  }
  const [first] = own.entries
  const isMirrored = mirrors.some(({ fault, copies: [copy] }) => !fault && copy && lastOf(copy) === lastOf(own))
  if (first && !isMirrored) changed.push(await mirrorOf(site.identity, history.own.key, first.hash))
  return [...new Set(changed)]
}
