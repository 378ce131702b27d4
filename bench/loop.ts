// The engine's own work in an iteration on 1,000 files, against the least that any loop does: an agent, a code check, a commit.
import { execFileSync } from 'node:child_process'
import { interleaved, median, show } from './support/figures'
import { loopProject } from './support/loop-project'

const FILES = 1000
const ROUNDS = 3
const ITERATIONS = 4
/** An agent and a code check that take next to no time, so that what is left is the engine's. */
const AGENT = 'git hash-object --stdin >> src/0/0.txt'

const source = (at: number): [string, string] => [`src/${at % 20}/${at}.txt`, `line ${at}\n`.repeat(400)]
const project = await loopProject({
  ...Object.fromEntries(Array.from({ length: FILES }, (_, at) => source(at))),
  'loop.yaml': 'gates: { test: [git, version] }\n',
})

const { engine, script } = await interleaved(ROUNDS, {
  engine: async () => {
    const { iterations } = await project.loop({ agent_command: AGENT, max_runs: String(ITERATIONS + 1) })
    if (iterations.some(({ status }) => status !== 'committed')) throw new Error('An iteration was not committed.')
    const starts = iterations.map(({ startedAt }) => Date.parse(startedAt))
    return median(starts.slice(1).map((at, index) => at - (starts[index] ?? 0)))
  },
  script: async () => {
    const startedMs = performance.now()
    for (const role of ['implement', 'cleanup']) execFileSync(AGENT, { cwd: project.root, shell: true, input: role })
    for (const args of [['version'], ['add', '--all'], ['commit', '--quiet', '--message', 'Work']]) project.git(...args)
    return performance.now() - startedMs
  },
})
show('A bare script: two turns, a code check and a commit', script, 'ms')
show('The same as an iteration of the loop', engine, 'ms')
show("The engine's own work", engine - script, 'ms', { atMost: 1000 })
show('The loop against the script', engine / script, '×')
await project.close()
