import { readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import { BenchError, toFailure } from '../../shared/errors'
import type { CodecText, SetupText } from '../gate/approval'
import { readText } from '../system/files'
import { MAX_YAML_CHARS, YamlNode } from '../system/yaml'
import { resolveInside } from '../system/paths'
import { fixRequests } from './codec/fixing'
import { requireNoneLost } from './lost-text'
import { codecFile } from './profile'
import { benchSchema, isBuiltIn, parseSetup, profileFile } from './setup'

export const BENCH_FILE = 'bench.yaml'

async function readInside(root: string, relative: string): Promise<string | null> {
  const file = await resolveInside(root, relative)
  if (file === null) return null
  const entry = await stat(file)
  if (!entry.isFile() || entry.size > MAX_YAML_CHARS) {
    throw new BenchError('input', `${relative} is not a file of at most 1 MB.`, 'Replace it.', {
      file: relative,
      line: 1,
    })
  }
  const text = (await readText(file))?.replaceAll('\r\n', '\n') ?? null
  if (text) requireNoneLost(relative, text)
  return text
}

export const builtInFile = (resources: string, name: string): string => path.join(resources, 'profiles', `${name}.yaml`)

export async function builtInProfiles(resources: string): Promise<string[]> {
  return (await readdir(path.join(resources, 'profiles'))).map((file) => path.basename(file, '.yaml')).sort()
}

async function readProfile(root: string, resources: string, reference: string, node: YamlNode): Promise<string> {
  if (isBuiltIn(reference)) {
    const text = await readText(builtInFile(resources, reference))
    if (text !== null) return text
    const words = reference.split('-').filter(Boolean)
    const alike = (await builtInProfiles(resources)).filter((name) => words.some((word) => name.includes(word)))
    const choice = alike.length ? `one of ${alike.join(', ')}` : 'a name that `benchgate profiles` lists'
    const next = `Use a path such as ./profiles/mine.yaml, or ${choice}.`
    throw node.error(`There is no built-in profile "${reference}".`, next)
  }
  const text = await readInside(root, profileFile(reference)).catch((error: unknown) => {
    throw BenchError.from({ source: node.source, ...toFailure(error) })
  })
  if (text === null) throw node.error(`The profile ${reference} is not there.`, 'Correct the path.')
  return text
}

/** The codec that a profile names, with nothing fixed yet. */
async function readCodec(root: string, reference: string, profile: string): Promise<CodecText | undefined> {
  // Most profiles have none, and are spared a parse.
  if (isBuiltIn(reference) || !profile.includes('codec')) return undefined
  const node = YamlNode.parse(profile, { file: profileFile(reference), line: 1 }).get('codec')
  if (typeof node.value !== 'string') return undefined
  const file = codecFile(reference, node.value)
  const text = await readInside(root, file).catch((error: unknown) => {
    throw BenchError.from({ source: node.source, ...toFailure(error) })
  })
  if (text === null) throw node.error(`The codec ${file} is not there.`, "Give its path from the profile's folder.")
  return { file, text, fixed: [] }
}

/** Reads bench.yaml and the profiles that it names. A workspace with none has no devices. */
export async function readSetupText(root: string, resources: string): Promise<SetupText> {
  const text = await readInside(root, BENCH_FILE)
  if (text === null) {
    if (!(await resolveInside(root, 'bench.yml'))) return { bench: null, profiles: [] }
    throw new BenchError('input', 'bench.yml is not read.', `Rename it ${BENCH_FILE}.`, { file: 'bench.yml', line: 1 })
  }
  return withProfiles(root, resources, text)
}

/** The text of a bench.yaml, with the profiles that it names. */
export async function withProfiles(root: string, resources: string, text: string): Promise<SetupText> {
  const node = YamlNode.parse(text, { file: BENCH_FILE, line: 1 })
  const profiles: SetupText['profiles'] = []
  for (const [name, { profile: reference }] of Object.entries(node.as(benchSchema).devices)) {
    if (!reference || profiles.some((each) => each.reference === reference)) continue
    const at = node.get('devices').get(name).get('profile')
    const profile = await readProfile(root, resources, reference, at)
    const codec = await readCodec(root, reference, profile)
    profiles.push({ reference, text: profile, ...(codec && { codec }) })
  }
  const setup = { bench: { file: BENCH_FILE, text }, profiles }
  for (const device of profiles.some(({ codec }) => codec) ? parseSetup(setup).devices : []) {
    const codec = profiles.find(({ reference }) => reference === device.profile?.reference)?.codec
    codec?.fixed.push({ device: device.name, requests: await fixRequests(device) })
  }
  return setup
}

/** What follows this line in a built-in profile is no part of the candidate, so a new check voids no approval. */
const ADDED_CHECKS = /^# The keys below only add checks[^]*/m

/** For a copy in a workspace, all of which is part of the candidate. */
export const withoutMark = (text: string): string => text.replace(ADDED_CHECKS, (added) => added.replace(/.*\n/, ''))

/** A profile's text as the candidate counts it. */
export function approvedText({ reference, text }: SetupText['profiles'][number]): string {
  return isBuiltIn(reference) ? text.replace(ADDED_CHECKS, '') : text
}

/** A pinned bench, with the checks that its built-in profiles have gained since. */
export async function withAddedChecks(setup: SetupText, resources: string): Promise<SetupText> {
  const profiles = setup.profiles.map(async (pinned) => {
    const { reference } = pinned
    const text = isBuiltIn(reference) ? await readText(builtInFile(resources, reference)) : null
    return text !== null && approvedText({ reference, text }) === approvedText(pinned) ? { reference, text } : pinned
  })
  return { ...setup, profiles: await Promise.all(profiles) }
}
