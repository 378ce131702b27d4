import { BenchError, toFailure } from '../../shared/errors'
import { CORE_ROLES, type Milestone } from '../../shared/model/milestone'
import { writeAtomic } from '../system/files'
import { fold, writableInside } from '../system/paths'
import { CONTRACT_FILE, parseContract } from './contract'
import { StoredMilestone, folderOf, type MilestoneFolders, readPaper } from './stored-milestone'
import { rolesOf, summaryOf } from './progress'
import { asAccepted, isProposal } from './proposal'
import { readContract, requireOpen } from './steps'

const NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[\p{L}\p{N}]([\p{L}\p{M}\p{N}_.-]{0,58}[\p{L}\p{M}\p{N}])?$/iu

export async function viewOf(folders: MilestoneFolders, name: string, candidate: string | null): Promise<Milestone> {
  const draft: Milestone = {
    name,
    state: 'draft',
    proposed: false,
    goal: '',
    role: null,
    rejections: 0,
    history: [],
    stale: false,
    edited: false,
    failure: null,
    roles: CORE_ROLES.map((role) => ({ role, state: 'waiting' })),
    summary: 'The contract can be edited until the first assignment seals it.',
  }
  try {
    const milestone = await StoredMilestone.open(folders, name)
    if (!milestone) {
      const text = await readContract(folders.root, name)
      const { goal, roles } = parseContract(CONTRACT_FILE, text)
      if (isProposal(text))
        Object.assign(draft, {
          proposed: true,
          summary: 'An agent drafted the contract. Nothing runs until you accept it.',
        })
      return { ...draft, goal, role: roles[0] ?? null, roles: roles.map((role) => ({ role, state: 'waiting' })) }
    }
    const { contract, progress, stored } = milestone
    const { history } = stored
    const { state, role, rejections } = progress
    const [last, closed] = [history.at(-1), state === 'complete' || state === 'abandoned']
    const stale = state === 'complete' && last?.kind === 'gate' && last.candidate !== candidate
    return {
      ...draft,
      name: milestone.name,
      state,
      goal: contract.goal,
      role: closed ? null : role,
      rejections,
      history,
      stale,
      roles: rolesOf(contract.roles, progress, history),
      summary: summaryOf(progress, history) + (stale ? ' The code has changed since.' : ''),
      edited: !closed && (await milestone.isContractEdited()),
    }
  } catch (error) {
    return { ...draft, summary: 'The contract is not ready.', failure: toFailure(error) }
  }
}

/** A milestone's name as it is spelled, however it was typed. */
export async function findName(folders: MilestoneFolders, typed: string): Promise<string> {
  const names = await StoredMilestone.names(folders)
  const name = names.find((each) => fold(each) === fold(typed.replace(/^(\.[\\/])?milestones[\\/]|[\\/]$/g, '')))
  if (name) return name
  throw new BenchError(
    'input',
    `There is no milestone "${typed}".`,
    names.length ? `Use one of ${names.join(', ')}.` : 'Create it with `benchgate milestone new`.',
  )
}

/** The milestone that a loop is to run: the one that is named, or else the only one that is not closed. */
export async function pickMilestone(folders: MilestoneFolders, typed: string | null): Promise<string> {
  const views = typed
    ? []
    : await Promise.all((await StoredMilestone.names(folders)).map((name) => viewOf(folders, name, null)))
  const unclosed = views.filter(({ state }) => state !== 'complete' && state !== 'abandoned')
  const accepted = unclosed.filter(({ proposed }) => !proposed)
  const open = (accepted.length ? accepted : unclosed).map(({ name }) => name)
  if (!typed && open.length !== 1)
    throw new BenchError(
      'input',
      open.length ? `Several milestones are open: ${open.join(', ')}.` : 'No milestone is open.',
      'Run one from the Milestones board, or with `benchgate milestone run NAME`.',
    )
  const name = await findName(folders, typed ?? open[0] ?? '')
  await requireOpen(folders, name)
  return name
}

export async function paperOf(folders: MilestoneFolders, name: string, file: string): Promise<string> {
  const papers: Record<string, string | null> = (await StoredMilestone.open(folders, name))?.stored.papers ?? {
    [CONTRACT_FILE]: await readPaper(folders.root, `${folderOf(name)}/${CONTRACT_FILE}`),
  }
  const text = Object.hasOwn(papers, file) ? papers[file] : null
  if (typeof text !== 'string') throw new BenchError('input', `${name} has no ${file}.`, 'Pick another paper.')
  return text
}

/** Throws unless a contract may be written under this name. */
export async function requireFreeName(folders: MilestoneFolders, name: string, replace: boolean): Promise<void> {
  const taken = (await StoredMilestone.names(folders)).some((each) => fold(each) === fold(name))
  if (!taken && !NAME.test(name))
    throw new BenchError(
      'input',
      `"${name}" cannot name a milestone's folder.`,
      'Use up to 60 letters and digits, with hyphens between words.',
    )
  if (taken && (!replace || (await StoredMilestone.open(folders, name))))
    throw new BenchError('input', `There is a milestone ${name} already.`, 'Use another name.')
}

export async function writeDraft(
  folders: MilestoneFolders,
  name: string,
  contract: string,
  replace: boolean,
): Promise<void> {
  await requireFreeName(folders, name, replace)
  await writeAtomic(await writableInside(folders.root, `${folderOf(name)}/${CONTRACT_FILE}`), contract)
}

/** `read` is the contract as the person read it. */
export async function acceptDraft(folders: MilestoneFolders, name: string, read: string): Promise<void> {
  const contract = await readContract(folders.root, name)
  if (!isProposal(contract) || (await StoredMilestone.open(folders, name)))
    throw new BenchError('input', `${name} has no draft that waits to be accepted.`, 'Run it as it is.')
  if (contract !== read)
    throw new BenchError('refused', 'The contract has changed since you read it.', 'Read it again.')
  await writeDraft(folders, name, asAccepted(contract), true)
}
