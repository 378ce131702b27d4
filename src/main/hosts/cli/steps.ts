// Showing the steps as they were read, and correcting that reading.
import { call } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import {
  PASSING_REASONS,
  PROCEDURE_KINDS,
  type ProcedureKind,
  type Ruling,
  type Step,
} from '../../../shared/model/procedure'
import type { ProjectState } from '../../../shared/model/project'
import { findSections } from '../../procedure/draft-approval'
import { fold } from '../../system/paths'
import type { Attachment } from '../attach'
import { type Context, EXIT, type ExitCode } from './context'
import { indent } from './terminal'

export const DECISIONS = { step: true, text: false, auto: null }

export const describeSteps = (steps: Step[]): string[] =>
  steps.map(({ text }, index) => `${String(index + 1).padStart(4)}. ${indent(text, '      ').trimStart()}`)

export const describeRulings = (rulings: Ruling[]): string[] =>
  rulings.map(
    ({ source, isStep, text, reason }) =>
      `  ${source.file}:${source.line}: ${isStep ? 'taken as a step' : 'passed over'}: "${text}". ${PASSING_REASONS[reason]}.`,
  )

const projectOf = async (workspace: Attachment): Promise<ProjectState> =>
  (await call(workspace, 'workspace.state', {})).project

/** A script may correct the reading. An agent may not, since that decides what earns a PASS. */
function correct(
  context: Context,
  what: string,
  job: (workspace: Attachment, project: ProjectState) => Promise<void>,
): Promise<ExitCode> {
  context.terminal.refuseAgent(what)
  return context.attached('brief', async (workspace) => {
    await job(workspace, await projectOf(workspace))
    return EXIT.good
  })
}

async function showProcedure({ terminal }: Context, workspace: Attachment, kind: ProcedureKind): Promise<void> {
  const { project, gate } = await call(workspace, 'workspace.state', {})
  const procedure = project.procedures[kind]
  terminal.result({ procedure, candidate: gate.candidate }, [
    `${kind}: ${procedure?.sections.map(({ id }) => id).join(', ') ?? 'none found'}`,
    ...describeSteps(procedure?.steps ?? []),
    ...(gate.grant?.status === 'changed' ? ['This is not the approved candidate, so it needs approval.'] : []),
  ])
}

export function link(
  context: Context,
  options: { requirement: string; step: string; remove?: boolean },
): Promise<ExitCode> {
  return correct(context, 'Linking a step', async (workspace, { procedures, requirements }) => {
    const step = procedures.validation?.steps[Number(options.step) - 1]
    if (!step)
      throw new BenchError('input', `There is no step ${options.step}.`, 'See `benchgate procedures` for the numbers.')
    const found = requirements.find(({ id }) => fold(id) === fold(options.requirement))
    const [requirement, linked] = [found?.id ?? options.requirement, !options.remove]
    if (!linked && found?.steps.includes(step.key) && !found.linkedSteps.includes(step.key)) {
      const message = `Step ${options.step} bears on ${requirement} by its own text.`
      throw new BenchError('input', message, 'Edit the step or its heading.', step.source)
    }
    await call(workspace, 'requirement.link', { requirement, step: step.key, linked })
    context.terminal.result({ requirement, step: Number(options.step), linked }, [
      `Step ${options.step} is ${linked ? 'now' : 'not'} linked to ${requirement}:`,
      indent(step.prose),
    ])
  })
}

export async function choose(
  context: Context,
  { procedure: kind, section: wanted, auto }: { procedure: ProcedureKind; section?: string[]; auto?: boolean },
): Promise<ExitCode> {
  if (wanted || auto) {
    return correct(context, 'Choosing sections', async (workspace, { sections }) => {
      await call(workspace, 'procedure.choose', {
        kind,
        sections: wanted ? findSections(sections, wanted, 'workspace') : null,
      })
      await showProcedure(context, workspace, kind)
    })
  }
  const { sections, procedures } = await context.attached('read', projectOf)
  const kindsOf = (id: string): string[] =>
    PROCEDURE_KINDS.filter((each) => procedures[each]?.sections.some((section) => section.id === id))
  context.terminal.result({ sections }, [
    ...sections.map(({ id, title }) => [id, title, ...kindsOf(id).map((each) => `(${each})`)].join('  ')),
    'Name the ones that hold the steps with --section.',
  ])
  return EXIT.good
}

export function decide(context: Context, place: string, options: { as: keyof typeof DECISIONS }): Promise<ExitCode> {
  return correct(context, 'Saying what is a step', async (workspace, { rulings, procedures }) => {
    const steps = PROCEDURE_KINDS.flatMap((kind) =>
      (procedures[kind]?.steps ?? []).map(({ passage, source }) => ({ key: passage, kind, source })),
    )
    const wanted = fold(place.replaceAll('\\', '/').replace(/^\.\//, ''))
    const found = [...rulings, ...steps].find(({ source }) => fold(`${source.file}:${source.line}`) === wanted)
    if (!found) {
      const next =
        'Give the file and first line of a step or of what was passed over, as `benchgate procedures` lists it.'
      throw new BenchError('input', `Nothing of a procedure begins at ${place}.`, next)
    }
    if (!found.key)
      throw new BenchError('input', 'A step with a bench block is always a step.', 'Edit the file.', found.source)
    await call(workspace, 'procedure.decide', { passages: [found.key], isStep: DECISIONS[options.as] })
    await showProcedure(context, workspace, found.kind)
  })
}
