// Finds keys, tokens and passwords with secretlint. No result holds the secret itself.
import { createReadStream } from 'node:fs'
import { lstat } from 'node:fs/promises'
import path from 'node:path'
import { isBinary } from './content'
import { ifPresent, readText, sha256 } from './files'
import { matcher } from './walk'
import { inWorker } from './worker'

export const ALLOW_FILE = '.secretlintignore'
/** The start of each comment that switches the scanner off. */
export const ALLOW_COMMENT = 'secretlint-disable'

const PIECE_BYTES = 2 ** 20
/** A piece begins with this much of the one before it, which is more than the longest key. */
const OVERLAP_CHARS = 2 ** 14
const CLEAN_KEPT = 10_000
const SECRETS_NAMED = 10

const KEY_FILE = /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|\.git-credentials)$|\.(ppk|p12|pfx)$/i
/** secretlint passes over a key that is encrypted, short (Ed25519) or PGP's. */
const ANY_PEM_KEY = /^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\r?\n(.*\r?\n){0,4}?[\w+/]{60}[^-]*/gm

export interface Secret {
  file: string
  line: number
  /** The scanner's name for it, such as GITHUB_TOKEN. */
  kind: string
}

interface Match {
  kind: string
  range: readonly [number, number]
}

async function matchesIn(content: string, file: string, heedComments: boolean): Promise<Match[]> {
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ])
  // It would keep a mark for each rule and file for as long as the process lives.
  secretLintProfiler.setEnabled(false)
  const rules = preset.rules
    .filter(({ meta }) => heedComments || meta.type !== 'filter')
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true }, allowMessageIds: ['AWSAccountID'] }))
  const { messages } = await lintSource({
    source: { content, filePath: file, ext: path.extname(file), contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  })
  const keys = heedComments && content.includes(ALLOW_COMMENT) ? [] : [...content.matchAll(ANY_PEM_KEY)]
  return [
    ...messages.map(({ messageId, range }) => ({ kind: messageId, range })),
    ...keys.map(({ index, 0: key }): Match => ({ kind: 'PrivateKey', range: [index, index + key.length] })),
  ]
}

const linesIn = (text: string): number => text.split('\n').length - 1

/** Nothing for a binary file. Windows PowerShell writes text as UTF-16. */
async function* piecesOf(file: string): AsyncGenerator<{ text: string; line: number }> {
  let [decoder, carried, line] = [null as InstanceType<typeof TextDecoder> | null, '', 1]
  for await (const bytes of createReadStream(file, { highWaterMark: PIECE_BYTES }) as AsyncIterable<Buffer>) {
    const isWide = bytes[0] === 0xff && bytes[1] === 0xfe
    if (!decoder && !isWide && isBinary(bytes)) return
    decoder ??= new TextDecoder(isWide ? 'utf-16le' : 'utf-8')
    const text = carried + decoder.decode(bytes, { stream: true })
    yield { text, line }
    carried = text.slice(-OVERLAP_CHARS)
    line += linesIn(text) - linesIn(carried)
  }
}

/** The pieces that held nothing, so that a long record which only grows is not scanned from its start each time. */
const clean = new Set<string>()

/** Gives a file's text as it was last committed. */
type Committed = (file: string) => Promise<string>

async function scanFile(root: string, file: string, committed?: Committed): Promise<Secret[]> {
  if (!(await ifPresent(lstat(path.join(root, file))))?.isFile()) return []
  if (KEY_FILE.test(file)) return [{ file, line: 1, kind: 'KeyFile' }]
  const found = new Map<number, Secret>()
  for await (const piece of piecesOf(path.join(root, file))) {
    const text = piece.text.replaceAll('\r\n', '\n')
    const hash = sha256(file + text)
    const matches = clean.has(hash) ? [] : await matchesIn(text, file, true)
    if (clean.size > CLEAN_KEPT) clean.clear()
    if (matches.length === 0) clean.add(hash)
    const before = (matches.length ? await committed?.(file) : '')?.replaceAll('\r\n', '\n')
    for (const { kind, range } of matches) {
      const [start, end] = [text.lastIndexOf('\n', range[0]) + 1, text.indexOf('\n', range[1] - 1)]
      if (before?.includes(text.slice(start, end < 0 ? undefined : end))) continue
      const line = piece.line + linesIn(text.slice(0, range[0]))
      found.set(line, { file, line, kind })
    }
  }
  return [...found.values()]
}

export const { findSecrets, maskSecrets } = inWorker({
  /** The secrets in these files, less those that are allowed, and those on lines that are committed already. */
  async findSecrets(root: string, files: string[], committed?: Committed): Promise<Secret[]> {
    const globs = ((await readText(path.join(root, ALLOW_FILE))) ?? '').split('\n').map((line) => line.trim())
    const isAllowed = matcher(
      globs.filter((glob) => /^[^#!]/.test(glob)).map((glob) => (/\/./.test(glob) ? glob : `**/${glob}`)),
    )
    const found: Secret[] = []
    for (const file of files) if (!isAllowed(file)) found.push(...(await scanFile(root, file, committed)))
    return found
  },

  /** The text with stars in place of each secret, allowed or not. */
  async maskSecrets(text: string): Promise<string> {
    // Some rules give a secret's length, but the start of the name before it, so the rest of the line goes too.
    const hide = (masked: string, { range: [start, end] }: Match): string => {
      const stop = end + text.slice(end).search(/$/m)
      return masked.slice(0, start) + masked.slice(start, stop).replace(/./g, '*') + masked.slice(stop)
    }
    return text.trim() ? (await matchesIn(text, 'text', false)).reduce(hide, text) : text
  },
})

export function describeSecrets(secrets: Secret[]): string {
  const places = secrets.slice(0, SECRETS_NAMED).map(({ file, line, kind }) => `${file}:${line} (${kind})`)
  const more = secrets.length > SECRETS_NAMED ? ` and ${secrets.length - SECRETS_NAMED} more` : ''
  return `There may be a secret in ${places.join(', ')}${more}. Take it out, or have git ignore the file. If it is no secret, name the file in ${ALLOW_FILE}.`
}

export const withoutSecrets = (files: string[], secrets: Secret[]): string[] =>
  files.filter((file) => !secrets.some((secret) => secret.file === file))
