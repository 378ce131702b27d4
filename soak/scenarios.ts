// What Benchgate is killed in. A sign is a line that an instrument got, a file that changed, or output.
import { setTimeout as delay } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { inRoot } from '../scripts/programs.js'
import type { Attachment } from '../src/main/hosts/attach'
import type { Bridge } from '../src/shared/api'
import { call } from '../src/shared/call'
import { besideOwner, GUARDIAN_GONE, HELD, inTakeover, OWNER_KILLED } from './guardians'
import { type Act, type Command, until } from './kill'
import { atPage } from './page'
import { approve, FRAMES, type Setting, type Stage } from './stage'

export interface Scenario extends Setting, Command {
  prepare?(stage: Stage): Promise<unknown>
  /** An earlier kill, from which the command has to recover. */
  after?: Command & { sign: RegExp }
  /** Whether it ends abnormally. */
  urgent?: boolean
  /** Whether it drives the bench with no run. */
  byHand?: boolean
  /** When the guardian is killed, if it is. Such a scenario always has one. */
  guardian?: 'beside its owner' | 'in its takeover'
  /** Does the work again after the recovery, and says what went wrong. */
  resume?(workspace: Attachment, stage: Stage): Promise<string | null>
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
const WAIT = '{ wait: 10 min }'
const SETTINGS = [
  ['voltage', '1 V'],
  ['output', 'on'],
  ['voltage', '2 V'],
  ['voltage', '3 V'],
] as const
export const TURNS = 'outputs/turns.txt'
const AGENT = 'sh agent.sh'

const RUN = {
  args: ['run', '--unattended'],
  prepare: (stage: Stage) => stage.attached('brief', approve),
  ends: /^Bench: /m,
}

const HOLD = { ...RUN, steps: [...SWEEP.slice(0, 2), [volts(4), WAIT]] }

/** The console, which is closed once the work at its page is over. */
const serving = (work?: (page: Bridge, act: Act) => Promise<unknown>): Pick<Scenario, 'args' | 'direct'> => ({
  args: ['serve', '.'],
  async direct(act) {
    if (work) await atPage(act, (page) => work(page, act))
    await until(() => act.isOver())
    act.signal('SIGTERM')
  },
})

async function workByHand(page: Bridge, { show }: Act): Promise<void> {
  for (const [operation, value] of SETTINGS) {
    await call(page, 'panel.set', { device: 'psu', operation, value })
    await call(page, 'panel.read', { device: 'psu', operation: 'rail' })
  }
  await call(page, 'panel.release', {})
  show('\nBench: released\n')
}

const AT_THE_BENCH = `import { act } from ${JSON.stringify(pathToFileURL(inRoot('test', 'loop', 'scripted-agent.js')))}
await act(async ({ tool }) => {
  for (const [operation, value] of ${JSON.stringify(SETTINGS)}) await tool('device_operation', { device: 'psu', operation, value })
})
`

/** The turns are noted outside the candidate, so that an approval stands through them. */
const loopFiles = (work: string): Record<string, string> => ({
  'loop.yaml': 'version: 1\ncleanup: false\ngates:\n  test: test -f PROJECT.md\n',
  'agent.sh': `cat > /dev/null\necho "$BENCHGATE_ITERATION" >> ${TURNS}\n${work}echo "Turn $BENCHGATE_ITERATION" >> SHARED_TASK_NOTES.md\n`,
})
const loopArgs = (runs: number): string[] => ['loop', '--agent-command', AGENT, '--max-runs', String(runs)]

async function commitAll({ git }: Stage): Promise<void> {
  git('init', '-q', '-b', 'main')
  git('add', '--all')
  git('commit', '-qm', 'Begin')
}

async function loopAgain(workspace: Attachment, { env, git }: Stage): Promise<string | null> {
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
}
const LOOP = { ends: /^limit: /m, resume: loopAgain }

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
  loop: { ...LOOP, steps: null, files: loopFiles(''), args: loopArgs(2), prepare: commitAll, begins: /state\.json$/ },
  agent: {
    ...LOOP,
    steps: [POWER_ON],
    files: { ...loopFiles(`"${process.execPath}" bench.mjs\n`), 'bench.mjs': AT_THE_BENCH },
    args: loopArgs(1),
    prepare: (stage) => commitAll(stage).then(() => RUN.prepare(stage)),
    begins: /got OUTP ON/,
    byHand: true,
  },
  console: {
    ...RUN,
    steps: SWEEP,
    ...serving((page) => call(page, 'run.start', { procedure: 'validation', attended: false })),
    begins: /journal/,
    resume: runAgain,
  },
  hand: { ...RUN, steps: SWEEP, ...serving(workByHand), begins: /got \*IDN/, byHand: true, resume: runAgain },
  guardian: {
    ...HOLD,
    direct: besideOwner,
    begins: /got VOLT 1/,
    ends: new RegExp(OWNER_KILLED),
    guardian: 'beside its owner',
  },
  takeover: {
    ...HOLD,
    direct: inTakeover,
    begins: new RegExp(OWNER_KILLED),
    ends: new RegExp(GUARDIAN_GONE),
    guardian: 'in its takeover',
  },
  recovery: {
    ...RUN,
    // Nothing is armed, so the next owner writes the record unasked.
    steps: [[RAIL], [RAIL], ['{ measure: psu.output_state }', WAIT]],
    after: { ...RUN, begins: /journal/, sign: /got OUTP\?/ },
    ...serving(),
    begins: /owner\.json$/,
    ends: /Open the console/,
  },
  reconcile: {
    ...HOLD,
    after: { ...RUN, begins: /journal/, sign: new RegExp(`got ${HELD}`) },
    args: ['reconcile', '--operator', 'Soak', '--found', 'Switched off'],
    async direct({ stage, screen, isOver }) {
      await until(() => screen().includes('[y/N]') || isOver())
      stage.bench.on = false
    },
    begins: /y\/N/,
    ends: /^Recorded\./m,
  },
}
