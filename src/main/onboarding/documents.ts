import { stringify } from 'yaml'
import { inline } from '../workspace/editing/rich'
import { type Brief, itemsOf } from './brief'
import { codeChecksSetting } from './default-code-checks'
import { bullets, paragraphs, prose, quoted, table } from './text'

/** The records and procedures that the project had before the set-up. */
export interface ExistingRecords {
  /** `first`: the answers become H001. `earlier`: there are H records, and nothing tells which were applied. */
  inputs: 'first' | 'earlier' | 'none'
  procedureFiles: string[]
}

const UNKNOWN = 'Not stated.'

const ASK_FOR_OBJECTIVE = `- **Known:** The workspace is set up, and no device has been touched.
- **Boundary:** No work can start without an objective.
- **Action:** Say under "Engineering objective" in PROJECT.md what the project should achieve.
- **Result to return:** The saved file, committed.
- **Next:** The loop derives the requirements, and begins the work that needs no hardware.`

export const yaml = (value: object): string => stringify(value, { lineWidth: 0, blockQuote: false }).trimEnd()

function firstInput({ answers, references }: Brief): string {
  const { objective, have, success, limits, hardware } = answers
  const kind = hardware === undefined ? '' : hardware ? 'yes' : 'no, software only'
  const said = Object.entries({ objective, 'what exists': have, success, limits, hardware: kind })
    .filter(([, answer]) => answer)
    .map(([topic, answer = '']) => `(${topic}) "${answer.replace(/\s*[\r\n]+\s*/g, ' / ')}"`)
  const lines = [
    `Timestamp: ${new Date().toISOString()}`,
    'Type: requirement',
    'Source: the answers at set-up',
    `Human input: ${inline('', quoted(said.join(' ')))}`,
    `Interpretation / change: The project's first intent${references.length ? ', with its references' : ''}. It gives no access to a device.`,
  ]
  return `\n## H001\n\n${lines.join('\n')}\n`
}

/** What fills the workspace's own files. */
export function workspaceValues(brief: Brief, { inputs, procedureFiles }: ExistingRecords): Record<string, string> {
  const { title, answers, objective, criteria, hardware, codeChecks, config, references, summary } = brief
  const applied = {
    first: '\n\nLast applied human input: H001',
    none: '\n\nLast applied human input: none',
    earlier: '',
  }
  const rows = criteria.map(({ id, text, fresh }) => {
    return [
      `${id} / ${fresh && inputs === 'first' ? 'H001' : 'PROJECT'}`,
      quoted(text),
      'To be chosen',
      'UNTESTED',
      'None',
    ]
  })
  const links = procedureFiles.map((file) => `- ${inline('outputs/REPORT.md', { link: file, label: file })}\n`)
  const agent =
    config.agent && (config.agent.command ? { agent_command: config.agent.command } : { agent: config.agent.kind })
  return {
    title: prose(quoted(title)).replace(/#$/, '\\#'),
    objective: paragraphs(objective) || '<!-- Say here, in a sentence or two, what the project should achieve. -->',
    requirements: bullets(
      criteria.flatMap(({ id, text, fresh }) => (fresh ? [[`${id}: `, ...quoted(text)]] : [])),
      '<!-- One bullet for each, opening with its id and a colon. -->',
    ),
    limits: bullets(itemsOf(answers.limits).map(quoted), UNKNOWN),
    have: paragraphs(answers.have ?? '') || UNKNOWN,
    references: bullets(references.map((file) => ({ link: file, label: file }))),
    assumptions: bullets(summary.assumptions.map(quoted)),
    unknowns: bullets(summary.unknowns.map(quoted)),
    status: (objective ? 'SOFTWARE_DEVELOPMENT' : 'NOT_STARTED') + applied[inputs],
    statusTable: table(
      ['ID / source', 'Short criterion', 'Validation method / test ID', 'Status', 'Current evidence'],
      rows,
    ),
    request: objective ? 'None.' : ASK_FOR_OBJECTIVE,
    firstInput: inputs === 'first' ? firstInput(brief) : '',
    procedureLinks: links.length ? `\n## Related documents\n\n${links.join('')}` : '',
    agentSetting: agent ? yaml(agent) : '# agent: claude',
    pattern: config.pattern,
    hardwareSetting: hardware === null ? '# hardware: true' : yaml({ hardware }),
    products: brief.products.map((name) => `${name}/`).join('\n'),
    codeChecksSetting: codeChecksSetting(codeChecks),
  }
}
