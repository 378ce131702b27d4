import { type Role, ROLE_NAMES, ROLES } from '../../shared/model/milestone'
import { keyOf } from './sheet'

interface Duties {
  /** What else it is called. */
  aliases: string[]
  /** The markers of the parts that its report must fill. */
  parts: string[]
  task: string
  /** The files that it may cite, if not all of them. */
  cites?: string
}

const NO_CODE = 'Write no code, and change no file but Markdown.'
const FINDINGS =
  'A failure is a good finding: your status is 1 once every item has a result, and what fails goes back to the Implementer. An item that is not_run makes the report 0.'

export const DUTIES: Record<Role, Duties> = {
  researcher: {
    aliases: ['研究员', '调研员'],
    parts: ['findings', 'sources'],
    task: `Find out what the design will depend on: manuals, standards, libraries and earlier work. Say what you could not find. ${NO_CODE}`,
  },
  prd: {
    aliases: ['product', '产品', '产品经理'],
    parts: ['users', 'requirements', 'non_goals'],
    task: `Say who this is for, what they need of it, and what is left out. Stay within the contract. ${NO_CODE}`,
  },
  context: {
    aliases: ['代码上下文'],
    parts: ['code_map', 'conventions'],
    task: `Map the code that this milestone touches, and the conventions that it keeps. ${NO_CODE}`,
  },
  architect: {
    aliases: ['架构师'],
    parts: ['boundaries', 'interfaces', 'data_flow', 'risks', 'trade_offs'],
    task: `Design the milestone so that someone else can build it: boundaries, interfaces, data flow, risks and trade-offs. ${NO_CODE}`,
  },
  implementer: {
    aliases: ['实现者', '实施者', '开发者'],
    parts: ['design', 'changed_files', 'commands', 'claims'],
    task: "Build the milestone as the Architect designed it, with its tests. Report every file that you changed, each command that you ran, and its result. Benchgate compares your list with git and runs the project's code checks, which must all pass.",
    cites: 'a file that you changed',
  },
  reviewer: {
    aliases: ['评审员', '审查员'],
    parts: ['items'],
    task: `Review the Implementer's changes against the design and the contract, one item for each thing that you checked. ${NO_CODE} ${FINDINGS}`,
    cites: 'a file that this milestone changed, a log that you wrote under outputs/',
  },
  evaluator: {
    aliases: ['测试评估员', '测试评估者', '评估员'],
    parts: ['procedure', 'items'],
    task: `Check the whole milestone, and take nobody's word for it. Write your procedure down, follow it, and give each item of the contract a result. Write no code; logs go under outputs/. ${FINDINGS}`,
    cites: 'a log that you wrote under outputs/',
  },
}

/** What counts as a role's evidence, besides a code check. */
export function describeEvidence(role: Role): string {
  const { cites } = DUTIES[role]
  return cites ? `${cites}, or a new record that did not fail` : 'a file, a URL or a record'
}

/** The roles that judge the Implementer's work. */
export const isChecker = (role: Role): boolean => role === 'reviewer' || role === 'evaluator'

export function roleNamed(text: string): Role | undefined {
  const keys = text.split(/[()（）/]/).map(keyOf)
  return ROLES.find((role) =>
    [role, ROLE_NAMES[role], ...DUTIES[role].aliases].some((name) => keys.includes(keyOf(name))),
  )
}
