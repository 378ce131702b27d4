import type { Brief } from './brief'
import { yaml } from './documents'
import { inFolder, type Part } from '../loop/built-in/parts'
import { builtInOf } from '../loop/code-check-command'

export const GITHUB_FILES = [
  '.github/workflows/ci.yml',
  '.github/workflows/labels.yml',
  '.github/labels.json',
  '.github/ISSUE_TEMPLATE/work.md',
  '.github/ISSUE_TEMPLATE/fault.md',
  '.github/pull_request_template.md',
]

const PYTHON = { uses: 'actions/setup-python@v5', with: { 'python-version': '3.x' } }

/** GitHub's Ubuntu image has Rust, CMake, Make and .NET. */
function preparation({ name, tools, folder }: Part): object[] {
  if (name === 'Python' || name === 'PlatformIO') return [PYTHON]
  if (name === 'Go') return [{ uses: 'actions/setup-go@v5', with: { 'go-version-file': `${folder || '.'}/go.mod` } }]
  if (name !== 'Node.js') return []
  const [manager = 'npm'] = tools
  const fetch = manager === 'bun' ? 'npm install --global bun' : 'npx --yes corepack enable'
  return [
    { uses: 'actions/setup-node@v4', with: { 'node-version': 'lts/*' } },
    ...(manager === 'npm' ? [] : [{ run: fetch }]),
  ]
}

/** GitHub would read `${{` in a command as its own expression. */
const literal = (command: string): string => command.replaceAll('${{', () => "${{ '${{' }}")

export function githubValues({ parts, codeChecks }: Brief): Record<string, string> {
  // GitHub's machine has no Benchgate to carry out the built-in ones.
  const checks = Object.entries(codeChecks)
    .filter(([, command]) => !builtInOf({ command }))
    .map(([name, command]) => ({ name, run: literal(command) }))
  const steps = [
    { uses: 'actions/checkout@v4' },
    ...parts.flatMap(preparation),
    ...parts.flatMap((part) => (part.install ? { run: inFolder(part, part.install) } : [])),
    ...(checks.length
      ? checks
      : [{ run: 'echo "::error::Nothing is checked yet. Add the code checks here."; exit 1' }]),
  ]
  return { steps: [...new Set(steps.map((step) => yaml([step])))].join('\n').replace(/^/gm, '      ') }
}
