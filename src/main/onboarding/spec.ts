import { count } from '../../shared/words'
import type { Rich } from '../workspace/editing/rich'
import { OUTLINE_NOTE } from '../workspace/reading/streams'
import type { Brief } from './brief'
import { inFolder } from '../loop/built-in/parts'
import { isTestFile } from '../loop/built-in/tests'
import { bullets, quoted, table } from './text'

const MAX_FOLDERS = 30

function layout({ paths }: Brief): string {
  const folders = new Map<string, string[]>()
  for (const file of paths) {
    const top = /^[^/]+\//.exec(file)?.[0] ?? './'
    if (!folders.get(top)?.push(file)) folders.set(top, [file])
  }
  const rows = [...folders].slice(0, MAX_FOLDERS).map(([name, files]): Rich[] => {
    const kinds = new Set(files.flatMap((file) => /[^/](\.\w{1,8})$/.exec(file)?.[1] ?? []))
    return [{ code: name }, String(files.length), [...kinds].slice(0, 6).join(' ')]
  })
  return rows.length ? table(['Folder', 'Files at set-up', 'Kinds'], rows) : 'The project has no files of its own yet.'
}

function streams({ parts, criteria, hardware }: Brief): string {
  const rows: [work: Rich, size: string, doneWhen: string, status?: string][] = []
  if (!criteria.length)
    rows.push(['Derive requirements from the objective', 'S', 'Each has an id, a criterion and a method'])
  if (!parts.length)
    rows.push(['Choose the stack, and lay out a first test', 'S', 'A D record gives the reasons, and the test runs'])
  if (hardware) {
    rows.push(['Describe the bench', 'M', 'bench.yaml has each device, with limits from the human or a manual'])
    rows.push(['Simulate each device, faults included', 'M', 'The tests run with nothing plugged in'])
  }
  const proof = hardware ? 'It passes in simulation' : 'A test shows it, and an E record says so'
  for (const { id, text } of criteria) rows.push([quoted(`Meet ${id}: ${text}`), 'M', proof])
  if (!criteria.length) rows.push(['Meet each requirement', 'L', proof])
  rows.push(
    hardware
      ? ['Write the validation, shutdown and rollback', 'M', 'They pass the check and a rehearsal']
      : ['Run it as a whole, and write the report', 'S', 'Each code check passes, and each requirement is PASS'],
  )
  if (hardware) rows.push(['Validate on the bench, after approval', 'M', 'The operator has signed off', 'bench'])
  return table(
    ['Order', 'Work', 'Size', 'Done when', 'Status'],
    rows.map(([work, size, doneWhen, status = 'open'], at) => [String(at + 1), work, size, doneWhen, status]),
  )
}

/** What fills PROJECT_SPEC.md and ARCHITECTURE.md. */
export function specValues(brief: Brief): Record<string, string> {
  const { parts, paths, findings, codeChecks, hardware } = brief
  const tests = paths.filter(isTestFile).length
  const installs = parts.flatMap((part) => (part.install ? [['install', inFolder(part, part.install)]] : []))
  const commands = [...installs, ...Object.entries(codeChecks)].map(([name = '', code = '']): Rich[] => [
    name,
    { code },
  ])
  const stack = parts.map(({ name, tools }) => [name, ...tools].join(', '))
  const components = parts.map(({ name, folder, manifest, description }): Rich => {
    return [
      { code: `${folder || '.'}/` },
      `: ${name}, by `,
      { code: manifest },
      ...quoted(description ? `. ${description}` : ''),
    ]
  })
  return {
    outlineNote: OUTLINE_NOTE,
    components: bullets(components, 'No component has been identified yet.'),
    stack: bullets(
      [...(findings.languages.length ? [`Languages: ${findings.languages.join(', ')}`] : []), ...new Set(stack)],
      'Not chosen yet.',
    ),
    layout: layout(brief),
    commands: commands.length ? table(['Purpose', 'Command'], commands) : 'None is known yet.',
    testsFound: `Set-up found ${tests ? count(tests, 'test file') : 'no test files'}.`,
    testScope:
      hardware === false
        ? 'A requirement is PASS when a test shows it, and an E record names that test.'
        : 'Tests use simulators and never a device. A requirement on hardware stays UNTESTED until it is measured on the bench.',
    streams: streams(brief),
  }
}
