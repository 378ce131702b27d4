import type { ProjectState } from '../../shared/model/project'
import type { WorkStream } from '../../shared/model/workspace'
import { closeStreams, dropOutlineNote } from '../workspace/edit'
import { quoted } from '../workspace/editing/rich'
import { idsIn, isRecord, isRequirement } from '../workspace/ids'
import { SPEC_FILE } from '../workspace/reading/streams'
import type { ProjectSnapshot } from './host'
import { isDeveloping, phaseOf } from './phases'

export const WRITE_SPEC = `Write ${SPEC_FILE}`
/** For a pattern whose own agents do the work that the spec asks for. */
export const WRITE_SPEC_ONLY = `Write ${SPEC_FILE}, and no code yet`

const LISTED = 40
/** Set-up in release 0.1.0 wrote this stream. The loop asks for a code check itself, where one is needed. */
const ASKS_PERSON = /^ask the human to add a test gate$/i

export const HOW_TO_WRITE = `${SPEC_FILE} is still the outline that set-up made. Read PROJECT.md, its references and the code, and make it this project's own: the architecture, the stack, how it is tested, and work streams that are ordered and small enough to finish. Keep its \`##\` headings, and what a person has added. Invent no requirement, permission or limit. In PROJECT.md, take out each known unknown that you settle.`

/** Without hardware there is no bench to wait for. */
const dueStates = (hardware: boolean): WorkStream['state'][] => (hardware ? ['open'] : ['open', 'bench'])

const isDue = ({ state, title }: WorkStream, hardware: boolean): boolean =>
  dueStates(hardware).includes(state) && !ASKS_PERSON.test(title)

function nextStream(snapshot: ProjectSnapshot, hardware: boolean): WorkStream | undefined {
  if (!isDeveloping(phaseOf(snapshot))) return undefined
  return snapshot.project.plan.streams.find((stream) => isDue(stream, hardware))
}

/** This name goes into STATE.md, where an error code such as E042 would read as a record that is missing. */
function nameOf(stream: WorkStream, { plan, requirements }: ProjectState): string {
  const isUnknown = (id: string): boolean =>
    isRecord(id) || (isRequirement(id) && !requirements.some((each) => each.id === id))
  const name = `Work stream ${plan.streams.indexOf(stream) + 1}`
  return idsIn(stream.title, isUnknown).length ? name : `${name}: ${stream.title}`
}

export const isSpecDue = (snapshot: ProjectSnapshot): boolean =>
  snapshot.project.plan.outline && isDeveloping(phaseOf(snapshot))

/** The first work stream that can be worked on now, as a gap. */
export function streamGap(snapshot: ProjectSnapshot, hardware: boolean): string | null {
  const stream = nextStream(snapshot, hardware)
  return stream ? nameOf(stream, snapshot.project) : null
}

/** What an agent needs to know of the spec and its streams, beside its gap. */
export function describeStreams(snapshot: ProjectSnapshot, hardware: boolean, gap: string): string[] {
  const bench = hardware ? ' One that needs the bench is marked "bench" in the same way, and holds up no review.' : ''
  const howToMark = `In ${SPEC_FILE}, mark each stream that you finish or find finished: "done" as its Status, a ticked box, or "(done)" after its title.${bench}`
  if (isSpecDue(snapshot))
    return [HOW_TO_WRITE, `Then go on with its work streams, in order, as far as you can in this turn. ${howToMark}`]
  const { project } = snapshot
  const next = nextStream(snapshot, hardware)
  if (!next) return []
  const later = project.plan.streams.filter((stream) => stream !== next && isDue(stream, hardware))
  const name = nameOf(next, project)
  const place = `${next.source.file}:${next.source.line}`
  const names = later.slice(0, LISTED).map((stream) => nameOf(stream, project))
  return [
    `${gap === name ? `From ${place}:` : `Then go on with ${name} (${place}):`}\n${quoted(next.text)}`,
    ...(names.length
      ? [`Then go on with these, in order, as far as you can in this turn:\n${quoted(names.join('\n'))}`]
      : []),
    howToMark,
  ]
}

/** After a turn that did some work, no agent is asked again to write the spec. `task` is the one that it was given, if the loop did not pick the gap. */
export async function noteSpecWritten(before: ProjectSnapshot, task?: string): Promise<void> {
  if (isSpecDue(before) && (!task || task === WRITE_SPEC_ONLY)) await dropOutlineNote(before.project.root)
}

/** A confirmed claim of completion covers the streams that no agent has marked. */
export const closeDueStreams = (root: string, hardware: boolean): Promise<void> =>
  closeStreams(root, dueStates(hardware))
