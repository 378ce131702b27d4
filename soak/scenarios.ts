// What Benchgate is killed in. A sign is a line that an instrument got, a file that changed, or output.
import { setTimeout as delay } from 'node:timers/promises'
import type { Attachment } from '../src/main/hosts/attach'
import { call } from '../src/shared/call'
import { approve, FRAMES, type Setting, type Stage } from './stage'

export interface Scenario extends Setting {
  args: string[]
  prepare?(stage: Stage): Promise<unknown>
  /** The sign that the work has begun, and the output that says it is over. */
  begins: RegExp
  ends: RegExp
  /** Whether it ends abnormally. */
  urgent?: boolean
  /** Does the work again after the recovery, and says what went wrong. */
  resume?(workspace: Attachment, stage: Stage): Promise<string | null>
}

async function until<T>(look: () => Promise<T | null | false>): Promise<T> {
  for (; ; await delay(25)) {
    const found = await look()
    if (found) return found
  }
}

async function runAgain(workspace: Attachment): Promise<string | null> {
  const { id } = await call(workspace, 'run.start', { procedure: 'validation', attended: false })
  const run = await until(() => call(workspace, 'run.read', { id }).then((run) => run.status === 'ended' && run))
  return run.verdict === 'PASS' ? null : `A new run is ${run.verdict}: ${run.recordError ?? run.ending?.detail}`
}

const volts = (value: number): string => `{ set: psu.voltage, to: ${value} V }`
const RAIL = '{ measure: psu.rail, expect: 3 V to 4 V }'
const POWER_ON = [volts(1), '{ set: psu.output, to: on }', RAIL]
const SWEEP = [POWER_ON, [volts(2), RAIL, volts(3), RAIL], [volts(4), RAIL]]
const AGENT = 'sh agent.sh'

const RUN = {
  args: ['run', '--unattended'],
  prepare: (stage: Stage) => stage.attached('brief', approve),
  ends: /^Bench: /m,
}

export const SCENARIOS: Record<string, Scenario> = {
  approval: {
    steps: [POWER_ON],
    args: ['approve', '--operator', 'Soak', '--allow', 'read,write,actuate'],
    begins: /owner\.json$/,
    ends: /Approved as/,
    resume: (workspace) => approve(workspace).then(() => runAgain(workspace)),
  },
  run: { ...RUN, steps: SWEEP, begins: /journal/, resume: runAgain },
  failure: {
    ...RUN,
    steps: [POWER_ON, [volts(2), '{ measure: psu.rail, expect: at most 1 V }']],
    begins: /got VOLT 2/,
    urgent: true,
  },
  capture: {
    ...RUN,
    steps: [POWER_ON, ['{ do: log.start }', `{ capture: log, frames: ${FRAMES} }`, volts(2)]],
    begins: /^frame/,
  },
  lease: {
    ...RUN,
    steps: [POWER_ON, ['{ run: sh flash.sh, devices: [psu] }', volts(2), RAIL]],
    files: {
      'flash.sh': `for n in $(seq 40); do echo "LEASE $n" > "$BENCHGATE_PORT_PSU"; echo $n >> "$BENCHGATE_OUT/log.csv"; sleep 0.003; done\n`,
    },
    begins: /got RAIL/,
  },
  record: { ...RUN, steps: SWEEP, begins: /got OUTP\?/ },
  loop: {
    steps: null,
    files: {
      'loop.yaml': 'version: 1\ncleanup: false\ngates:\n  test: test -f PROJECT.md\n',
      'agent.sh':
        'cat > /dev/null\necho "$BENCHGATE_ITERATION" >> turns.txt\necho "Turn $BENCHGATE_ITERATION" >> SHARED_TASK_NOTES.md\n',
    },
    args: ['loop', '--agent-command', AGENT, '--max-runs', '2'],
    async prepare({ git }) {
      for (const args of [
        ['init', '-q', '-b', 'main'],
        ['add', '--all'],
        ['commit', '-qm', 'Begin'],
      ])
        git(...args)
    },
    begins: /state\.json$/,
    ends: /^limit: /m,
    async resume(workspace, { env, git }) {
      const { run: last } = (await call(workspace, 'workspace.state', {})).loop
      const max_runs = String(last?.status === 'interrupted' ? last.budget.runs + 1 : 1)
      const { id } = await call(workspace, 'loop.start', { settings: { agent_command: AGENT, max_runs }, env })
      const run = await until(async () => {
        await delay(150)
        const { run } = (await call(workspace, 'workspace.state', {})).loop
        return run?.id === id && run.status === 'ended' && run
      })
      const final = run.iterations.at(-1)
      if (final?.status !== 'committed')
        return `The next iteration is ${final?.status}: ${final?.reasons.join(' ')} ${run.reason}`
      const litter = /^.*(\.benchgate-|\.\d{5,}$).*/m.exec(git('ls-files'))?.[0]
      return litter ? `${litter} was committed.` : null
    },
  },
}
