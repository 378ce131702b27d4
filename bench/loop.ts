// The engine's own work in an iteration on 1,000 files, against the least that any loop does: an agent, a code check, a commit.
import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { interleaved, median, show } from './support/figures'
import { loopProject } from './support/loop-project'

const FILES = 1000
const ROUNDS = 3
const ITERATIONS = 6
/** Files that are newer than this are read each time, which a real project's are not. */
const SETTLING_MS = 3000

const source = (at: number): [string, string] => [`src/${at % 20}/${at}.txt`, `line ${at}\n`.repeat(400)]

/** The agent and the code check take next to no time, so that what is left is the engine's. */
async function measure(title: string, changed: string, roles: string[], target?: { atMost: number }): Promise<void> {
  const agent = `git hash-object --stdin >> ${changed}`
  const project = loopProject({
    ...Object.fromEntries(Array.from({ length: FILES }, (_, at) => source(at))),
    'loop.yaml': 'gates: { test: [git, version] }\n',
  })
  await sleep(SETTLING_MS)
  const { engine, script } = await interleaved(ROUNDS, {
    engine: async () => {
      const iterations = project.loop('--agent-command', agent, '--max-runs', String(ITERATIONS + 1))
      if (iterations.some(({ status }) => status !== 'committed')) throw new Error('An iteration was not committed.')
      const starts = iterations.map(({ startedAt }) => Date.parse(startedAt))
      return median(starts.slice(1).map((at, index) => at - (starts[index] ?? 0)))
    },
    script: async () => {
      const startedMs = performance.now()
      for (const role of roles) execFileSync(agent, { cwd: project.root, env: project.env, shell: true, input: role })
      for (const args of [['version'], ['add', '--all'], ['commit', '--quiet', '--message', 'Work']])
        project.git(...args)
      return performance.now() - startedMs
    },
  })
  show(`A bare script: ${title}`, script, 'ms')
  show('The same as an iteration of the loop', engine, 'ms')
  show("The engine's own work", engine - script, 'ms', target)
  show('The loop against the script', engine / script, '×')
  project.remove()
}

await measure('a turn, a code check and a commit', 'src/0/0.txt', ['implement'], { atMost: 200 })
// Only a change to source code is followed by a turn that cleans up.
await measure('with a second turn', 'src/0/driver.c', ['implement', 'cleanup'])
