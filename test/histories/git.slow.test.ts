// Two stations work on one project through real git, in generated orders. HISTORIES and SEED try more of them,
// and NO_SHRINK reports a failure as it was found. REPLAY takes a failure's path.
import { existsSync, readdirSync, renameSync } from 'node:fs'
import path from 'node:path'
import { format } from 'prettier'
import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { fc } from '../support/seeded'
import { type Bench, benchAt, newProject, RECORDS } from '../teams/team'

const INPUTS = 'records/HUMAN_INPUTS.md'
const WEIGHTS = {
  pass: 5,
  fail: 4,
  commit: 1,
  older: 2,
  join: 2,
  stash: 1,
  pop: 1,
  discard: 2,
  clone: 1,
  rename: 1,
  format: 2,
}
const SETTLINGS = ['pull', 'pullOurs', 'pullTheirs', 'pullCommitted', 'abort', 'cross'] as const
type Action = keyof typeof WEIGHTS | (typeof SETTLINGS)[number]

const action = fc.oneof(
  ...Object.entries(WEIGHTS).map(([name, weight]) => ({ arbitrary: fc.constant(name as Action), weight })),
  { arbitrary: fc.constantFrom<Action>(...SETTLINGS), weight: 5 },
)
const history = fc.array(fc.tuple(fc.constantFrom(0, 1), action), { minLength: 1, maxLength: 12, size: 'max' })

interface Station {
  bench: Bench
  given: Set<string>
  /** The runs that must count here from now on. */
  owed: Set<string>
  /** The branch that was last left. */
  left: string | null
}

const textOf = (bench: Bench, file: string) => (existsSync(path.join(bench.root, file)) ? bench.read(file) : '')
const inputsIn = (text: string) => text.match(/(?<=Timestamp: )\S+/g) ?? []

class World {
  readonly runs = new Map<string, { verdict: string; saw: string[]; discarded?: boolean; withdrawn?: boolean }>()
  private branches = 0

  constructor(
    readonly stations: Station[],
    readonly counts: Record<string, number>,
  ) {}

  async play(at: number, what: Action) {
    const [station, other] = [this.stations[at], this.stations[1 - at]]
    const { bench } = station
    if (what === 'pass' || what === 'fail') await this.run(station, what === 'pass' ? 'PASS' : 'FAIL')
    else if (what === 'commit') bench.commit()
    else if (what === 'stash') bench.git('stash', '-u')
    else if (what === 'pop') {
      bench.commit()
      bench.tryGit('stash', 'pop')
      await this.settle(station)
    } else if (what === 'abort') {
      await this.share(other)
      bench.commit()
      const before = bench.git('rev-parse', 'HEAD')
      bench.pull(other.bench)
      await this.settle(station)
      bench.git('reset', '--hard', before)
      bench.git('clean', '-fd')
    } else if (what === 'older') {
      bench.commit()
      station.left = bench.git('branch', '--show-current')
      bench.git('checkout', '-qb', `older-${++this.branches}`, 'HEAD~')
    } else if (what === 'join') {
      bench.commit()
      if (station.left) bench.tryGit('merge', station.left)
      await this.settle(station)
    } else if (what === 'discard') {
      for (const [id, run] of this.runs)
        run.discarded ||= bench.git('ls-files', '--others', `outputs/runs/${id}`) !== ''
      bench.git('reset', '--hard')
      bench.git('clean', '-fd')
    } else if (what === 'format') await this.format(bench)
    else if (what === 'clone' || what === 'rename') await this.move(station, what)
    else if (what === 'cross') {
      await this.share(station)
      const before = { ...station, bench: bench.clone(), owed: new Set(station.owed) }
      await this.pull(station, other, 'pull')
      await this.pull(other, before, 'pull', false)
    } else await this.pull(station, other, what)
    await this.check(station)
  }

  private async run(station: Station, verdict: 'PASS' | 'FAIL') {
    const { bench, given } = station
    const saw = (await bench.state()).project.runs.map(({ id }) => id)
    const inputs = textOf(bench, INPUTS)
    const { id, record } = await bench.run(verdict)
    this.give(given, [record, ...(textOf(bench, INPUTS) === inputs ? [] : bench.ids(INPUTS).slice(-1))])
    this.runs.set(id, { verdict, saw })
    for (const each of [...saw, id]) station.owed.add(each)
  }

  private give(given: Set<string>, ids: string[]) {
    for (const id of ids) {
      expect([...given], 'an id is given twice').not.toContain(id)
      given.add(id)
    }
  }

  private async format(bench: Bench) {
    const all = readdirSync(bench.root, { recursive: true, encoding: 'utf8' })
    for (const file of all.filter((name) => /^(STATE\.md|(records|outputs.runs).*\.(md|json))$/.test(name)))
      bench.write({ [file]: await format(bench.read(file), { filepath: file }) })
  }

  /** A new folder has only the mirrors, so what the old one knew is put into them first. */
  private async move(station: Station, how: 'clone' | 'rename') {
    await this.share(station)
    const { root, home, psu } = station.bench
    const folder = path.join(scratch(), 'renamed')
    if (how === 'rename') renameSync(root, folder)
    else station.left = null
    station.bench = how === 'rename' ? benchAt(folder, home, psu) : station.bench.clone(home)
    expect((await station.bench.state()).gate.grant).toBe(null)
    await this.settle(station)
  }

  private async share(station: Station) {
    await this.settle(station)
    station.bench.commit()
  }

  private async pull(station: Station, other: Station, how: Action, share = true) {
    const { bench } = station
    if (share) await this.share(other)
    bench.commit()
    const inputs = [bench, other.bench].flatMap((each) => inputsIn(textOf(each, INPUTS)))
    const base = bench.git('rev-parse', 'HEAD')
    if (!bench.pull(other.bench)) {
      this.counts.conflicts += 1
      if (how === 'pullOurs' || how === 'pullTheirs')
        bench.tryGit('checkout', how === 'pullOurs' ? '--ours' : '--theirs', '.')
      if (how !== 'pull') bench.commit()
    }
    for (const id of other.owed) station.owed.add(id)
    await this.settle(station)
    expect(inputsIn(textOf(bench, INPUTS)).sort(), `since ${base}`).toEqual([...new Set(inputs)].sort())
    bench.commit()
    expect(await bench.merge()).toMatchObject({ changed: false })
    expect((await bench.clone().verify()).problems).toEqual([])
  }

  private async settle(station: Station) {
    const { bench, given } = station
    const { conflicts, renumbered } = await bench.merge()
    expect(conflicts).toEqual([])
    this.give(
      given,
      renumbered.map(({ to }) => to),
    )
    this.counts.renumbered += renumbered.length
    const { missing } = await bench.verify()
    if (missing.length) {
      for (const { run, text } of missing) {
        expect([text, this.runs.get(run.id).discarded], 'a record or a file is lost').toEqual([false, true])
        this.runs.get(run.id).withdrawn = run.verdict === 'PASS'
      }
      this.give(given, [
        (await bench.call('history.remove', { operator: 'Operator', reason: 'Discarded.', missing })).record,
      ])
      this.counts.removals += 1
    }
    expect((await bench.verify()).problems).toEqual([])
    const { project, gate } = await bench.state()
    expect(gate.history.due).toEqual([])
    const records = textOf(bench, RECORDS).split(/^## /m).slice(1)
    for (const { id, evidence } of project.runs) {
      const telling = records.filter((text) => text.includes(`Benchgate run ${id}`))
      expect(telling.map((text) => text.slice(0, 4))).toEqual(evidence)
      station.owed.add(id)
    }
    expect(new Set(records.map((text) => text.slice(0, 4))).size).toBe(records.length)
    expect(bench.read('STATE.md')).not.toMatch(/^[<=>]{7}/m)
    for (const [id, { verdict }] of this.runs)
      if (verdict === 'FAIL' && station.owed.has(id)) expect(records.join()).toContain(id)
  }

  private async check({ bench, owed }: Station) {
    const { runs, requirements } = (await bench.state()).project
    const ids = runs.map(({ id }) => id)
    for (const { id, verdict } of runs) expect(verdict, 'a run is forged').toBe(this.runs.get(id)?.verdict)
    expect(ids).toEqual(expect.arrayContaining([...owed].filter((id) => !this.runs.get(id).withdrawn)))
    const passes = runs.filter(({ verdict }) => verdict === 'PASS').map(({ id }) => this.runs.get(id))
    const unanswered = runs.filter(
      ({ id, verdict }) => verdict === 'FAIL' && !passes.some(({ saw }) => saw.includes(id)),
    )
    if (unanswered.length === 0) return
    expect(requirements[0].status, 'a FAIL is hidden').not.toBe('PASS')
    this.counts.standingFailures += 1
  }
}

describe(...needs('generated git histories', 'git'), () => {
  test('lose no record, forge none, give no id twice, and verify once merged', { timeout: 3_600_000 }, async () => {
    const counts = { conflicts: 0, renumbered: 0, removals: 0, standingFailures: 0 }
    const property = fc.asyncProperty(history, async (events) => {
      const first = await newProject()
      const stations = [first, first.clone()].map((bench) => ({
        bench,
        given: new Set<string>(),
        owed: new Set<string>(),
        left: null,
      }))
      const world = new World(stations, counts)
      for (const [at, what] of [[0, 'pass'], [1, 'pass'], ...events, [0, 'pull'], [1, 'pull']] as const)
        await world.play(at, what)
      const [a, b] = await Promise.all(stations.map(async ({ bench }) => (await bench.state()).project.runs))
      expect(a).toEqual(b)
    })
    const { HISTORIES = 6, SEED = 1 } = process.env
    await fc.assert(property, {
      numRuns: Number(HISTORIES),
      seed: Number(SEED),
      path: process.env.REPLAY,
      endOnFailure: 'NO_SHRINK' in process.env,
      includeErrorInReport: true,
    })
    console.info(counts)
    for (const name of ['conflicts', 'renumbered', 'standingFailures']) expect(counts[name], name).toBeGreaterThan(0)
  })
})
