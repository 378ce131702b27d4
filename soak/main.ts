// `npm run soak [-- OPTIONS]`: see docs/figures.md.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { InvalidArgumentError, Option, program } from 'commander'
import { setUp } from '../scripts/setup.js'
import { KINDS } from '../test/histories/events'
import { type Address, type Kind, replay } from '../test/histories/explore'
import { campaign, type Trial } from './campaign'
import { fuzzGate } from './gated'
import { playHistories } from './histories'
import { SCENARIOS } from './scenarios'

function whole(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text)
  throw new InvalidArgumentError('Give a whole number.')
}

function address(text: string): Address {
  const [kind, seed = '', index = ''] = text.split(':')
  if (Object.hasOwn(KINDS, kind)) return { kind: kind as Kind, seed: whole(seed), index: whole(index) }
  throw new InvalidArgumentError('Give it as the soak printed it, like bench:7:120.')
}

function positive(text: string): number {
  if (whole(text) > 0) return Number(text)
  throw new InvalidArgumentError('Give at least 1.')
}

const options = program
  .name('npm run soak --')
  .option('--seed <n>', 'what the histories and the moments are drawn from', whole, 1)
  .option('--histories <n>', 'how many generated histories', whole, 1_000_000)
  .option('--scripts <n>', 'how many generated scripts for the gate, and as many of noise', whole, 100_000)
  .option('--kills <n>', 'how many kills', whole, 500)
  .addOption(new Option('--scenario <names...>', 'only these').choices(Object.keys(SCENARIOS)))
  .option(
    '--jobs <n>',
    'how many processes play histories, and how many kills run at a time',
    positive,
    os.availableParallelism(),
  )
  .option('--replay <kind:seed:index>', 'only play this history, and shrink it if it breaks a rule', address)
  .option('--no-build', 'use out/ as it is')
  .parse()
  .opts<{
    seed: number
    histories: number
    scripts: number
    kills: number
    scenario?: string[]
    jobs: number
    replay?: Address
    build: boolean
  }>()
if (options.replay) {
  const breach = await replay(options.replay)
  console.log(breach ?? 'It keeps the rules.')
  process.exit(breach ? 1 : 0)
}
const kept = [
  await playHistories(options.histories, options.seed, options.jobs),
  await fuzzGate(options.scripts, options.seed),
].every(Boolean)
if (options.kills === 0) process.exit(kept ? 0 : 1)
if (process.platform !== 'linux') program.error('The kills need Linux. On Windows, run it in WSL.')
if (options.build) await setUp()

const { seed, kills, jobs, scenario: scenarios = Object.keys(SCENARIOS) } = options
const parent = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'benchgate-soak-')))
const trials: Trial[] = []

function done(trial: Trial): void {
  trials.push(trial)
  const { scenario, guardian, killed, signs, lastSign, armed, breaches, folder } = trial
  const count = trials.filter((each) => each.killed).length
  const how = killed ? `killed at sign ${signs} (${lastSign})` : `not killed, ${signs} signs`
  const left = [armed, breaches.length && `BREACHED in ${folder}`].filter(Boolean).map((text) => `, ${text}`)
  console.log(`${count} of ${kills}: ${scenario}, ${guardian ? 'with' : 'no'} guardian, ${how}${left.join('')}`)
  for (const { invariant, detail } of breaches) console.log(`  ${invariant}: ${detail}`)
}

function tally(some: Trial[]): Record<string, number> {
  const count = (holds: (trial: Trial) => unknown): number => some.filter((each) => each.killed && holds(each)).length
  return {
    kills: count(() => true),
    inside: count(({ inside }) => inside),
    'armed: UNKNOWN': count(({ armed }) => armed === 'UNKNOWN'),
    'armed: SAFE': count(({ armed }) => armed === 'SAFE'),
    overtaken: count(({ overtaken }) => overtaken),
    breached: some.filter(({ breaches }) => breaches.length).length,
  }
}

function report(): never {
  const rows = scenarios.map((name) => [name, tally(trials.filter(({ scenario }) => scenario === name))])
  console.table(Object.fromEntries([...rows, ['all', tally(trials)]]))
  console.log(`Seed ${seed}, ${(performance.now() / 60_000).toFixed(1)} min.`)
  const { kills: made, breached } = tally(trials)
  if (!breached) rmSync(parent, { recursive: true, force: true, maxRetries: 5 })
  process.exit(!kept || breached || made < kills ? 1 : 0)
}

process.on('SIGINT', report)
await campaign({ seed, kills, jobs, scenarios, parent, done }).catch(console.error)
report()
