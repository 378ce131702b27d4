import { BenchError, toFailure } from '../../../shared/errors'
import type { ToolInput } from '../../../shared/model/agent'
import { formatQuantity } from '../../../shared/quantity'
import { findTarget } from '../../instruments/actions'
import { type Checkable, requireCheckable } from '../../instruments/inquiry/check'
import { weaknessesOf } from '../../instruments/inquiry/draft'
import { replay } from '../../instruments/inquiry/transcript'
import { parseReply } from '../../instruments/reply'
import { parseSetup } from '../../instruments/setup'
import { BENCH_FILE, builtInProfiles, withProfiles } from '../../instruments/setup-files'
import { wireTexts } from '../../instruments/wire'
import { SYSTEM_CLOCK } from '../../system/clock'
import { resolveInside } from '../../system/paths'
import { readTranscript } from '../inquiry/replay'
import { referenceOn } from '../reference/reference'
import type { Tools } from './tools'

type Draft = ToolInput<'draft_profile'>

const ASK_FOR_CHECK =
  'Name it in bench.yaml, and go on. Only if the manual leaves its replies in doubt, ask the operator to run `benchgate check-profile DEVICE`, and give its transcript to this tool.'

async function reference(resources: string): ReturnType<Tools<'draft_profile'>['draft_profile']> {
  const { advice, ...rest } = await referenceOn('profile', resources)
  return {
    summary: 'The reference for profiles. Every value is YAML text.',
    next_actions: advice,
    data: { ...rest, builtIn: await builtInProfiles(resources) },
  }
}

/** The draft as a device would have it, with its safe and finish lists. */
async function deviceOf(root: string, resources: string, file: string, params: Draft['params']): Promise<Checkable> {
  const bench = { version: 1, devices: { draft: { profile: `./${file.replace(/^\.[\\/]/, '')}`, serial: {}, params } } }
  try {
    const [device] = parseSetup(await withProfiles(root, resources, JSON.stringify(bench))).devices
    if (device?.profile) return { ...device, profile: device.profile }
    throw new Error('The draft was not read.')
  } catch (error) {
    // That bench.yaml is in no file.
    if (error instanceof BenchError && error.source?.file === BENCH_FILE)
      throw new BenchError(error.code, error.message, error.next)
    throw error
  }
}

function readExample(
  device: Checkable,
  example: NonNullable<Draft['examples']>[number],
): typeof example & { value: string | null; fault: string | null } {
  const { operation } = findTarget(example.operation, { devices: [device], self: device })
  try {
    const reading = parseReply(operation, example.reply, null)
    return { ...example, value: typeof reading === 'string' ? reading : formatQuantity(reading), fault: null }
  } catch (error) {
    const { message, next } = toFailure(error)
    return { ...example, value: null, fault: `${message} ${next}` }
  }
}

async function replayOn(device: Checkable, root: string, transcript: string): ReturnType<typeof replay> {
  const file = await resolveInside(root, transcript)
  if (file === null) throw new BenchError('input', `${transcript} is not there.`, ASK_FOR_CHECK)
  return replay(requireCheckable(device), await readTranscript(file), SYSTEM_CLOCK)
}

export const PROFILE_TOOLS: Tools<'reference' | 'draft_profile'> = {
  async reference({ core }, { topic }) {
    const { advice, ...data } = await referenceOn(topic, core.resources)
    return { summary: `The reference on ${topic}. Every value is YAML text.`, next_actions: advice, data }
  },

  async draft_profile({ core, turn }, { file, params, examples = [], transcript }) {
    if (file === undefined) {
      if (examples.length || transcript)
        throw new BenchError('input', 'There is no draft to try those on.', 'Give its file.')
      return reference(core.resources)
    }
    const root = turn?.cwd ?? core.site.root
    const device = await deviceOf(root, core.resources, file, params)
    const operations = [...device.profile.operations.values()].map((each) => ({
      name: each.name,
      class: each.class,
      wire: wireTexts(device, each),
    }))
    const read = examples.map((example) => readExample(device, example))
    const replayed = transcript ? await replayOn(device, root, transcript) : null
    const faults = [
      ...weaknessesOf(device),
      ...read.flatMap(({ operation, fault }) => (fault ? `${operation}: ${fault}` : [])),
      ...(replayed?.reads ?? []).flatMap(({ name, surprise }) =>
        surprise ? `${name}: ${surprise.message} ${surprise.next}` : [],
      ),
    ]
    const tried = replayed ? `The replay ${replayed.ok ? 'passes' : 'fails'}.` : 'It has not been tried on a device.'
    return {
      status: faults.length || replayed?.ok === false ? 'warning' : 'success',
      summary: `${file} reads as a profile. ${tried}`,
      next_actions: [...faults, ...(replayed ? [] : [ASK_FOR_CHECK])],
      data: { operations, examples: read, replay: replayed },
    }
  },
}
