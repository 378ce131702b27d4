// Each test puts the files as a kill at one exact point leaves them. The campaign reaches these points only by chance.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Publisher } from '../../src/main/app/core/publisher'
import { verify } from '../../src/main/evidence/verify'
import { Ledger, ledgerFileOf, readLedgerFile } from '../../src/main/ledger/ledger'
import { clearGitLocks } from '../../src/main/loop/linux-git-locks'
import { Station } from '../../src/main/station/station'
import * as files from '../../src/main/system/files'
import { setInFlight } from '../../src/main/workspace/edit'
import { softwareProject } from '../loop/support'
import { needs } from '../support/needs'
import { approvedRig, open, STATE } from '../support/rig'
import { scratch } from '../support/scratch'

vi.mock('../../src/main/system/files', { spy: true })

async function emptyLedger() {
  const station = await Station.open(scratch())
  const site = await station.site(scratch())
  return { station, site, ledger: await Ledger.open(site, station.key) }
}
const REFUSAL = { type: 'refusal', request: 'A', reason: 'B' } as const
const storeOf = (home: string) => path.join(home, 'workspaces', readdirSync(path.join(home, 'workspaces'))[0])

describe(...needs('a kill', 'pty'), () => {
  test.each(['evidence', 'run-end'])('before the %s entry leaves one record, with its verdict', async (type) => {
    const { run, root, home, workspace, read } = await approvedRig()
    const copy = scratch()
    const places = Object.entries({ root, store: storeOf(home) })
    const append = Ledger.prototype.append
    const spy = vi.spyOn(Ledger.prototype, 'append').mockImplementation(async function (event) {
      if (event.type === type) {
        await this.publish()
        for (const [name, from] of places) cpSync(from, path.join(copy, name), { recursive: true })
      }
      return append.call(this, event)
    })
    await run()
    await workspace.close('closed')
    spy.mockRestore()
    for (const [name, to] of places) {
      rmSync(to, { recursive: true })
      cpSync(path.join(copy, name), to, { recursive: true })
    }
    const litter = ['.benchgate-5376dafe-47ac-4235-9762-995ab4bb068a.md', 'records/ledger/a.head.json.123']
    for (const name of litter) writeFileSync(path.join(root, name), '')

    const { call, state } = await open(root, home)
    expect((await call('ledger.verify')).problems).toEqual([])
    expect(read('records/RECORDS.md').match(/^## E\d+/gm)).toEqual(['## E001'])
    expect((await state()).project).toMatchObject({
      runs: [{ verdict: 'PASS', evidence: ['E001'] }],
      requirements: [{ status: 'PASS' }],
      continuity: { inFlight: null },
    })
    expect(litter.filter((name) => existsSync(path.join(root, name)))).toEqual([])
  })

  test('during the safe list finds the failed reading in the journal, once it has been shown', async () => {
    const { run, workspace, home } = await approvedRig({ replies: { 'MEAS:VOLT?': '2.9', 'OUTP?': () => {} } })
    let journal
    workspace.subscribe(({ topic, value }) => {
      if (topic !== 'run' || value.steps[0].attempts[0]?.verdict !== 'FAIL') return
      journal ??= readFileSync(path.join(storeOf(home), 'journal.jsonl'), 'utf8')
    })
    await run()
    expect(journal).toMatch(/"type":"measurement".*"value":2\.9/)
  })

  test('cannot lose a reading that some other call has pushed to the screen', async () => {
    const publisher = new Publisher(() => null)
    const shown = []
    publisher.subscribe(({ topic }) => shown.push(topic))
    let journalled
    publisher.after(new Promise((resolve) => (journalled = resolve)))
    publisher.changed('run', 'bench')
    publisher.flush()
    expect(shown).toEqual(['bench'])
    journalled()
    await expect.poll(() => shown).toEqual(['bench', 'run'])
  })

  test('at a normal ending finds each write in the ledger already', async () => {
    const made = await approvedRig({ shutdown: [['{ set: psu.voltage, to: 0 V }']] })
    const signed = []
    for (const line of ['VOLT 0', 'OUTP OFF']) {
      made.psu.overrides[line] = () => {
        Object.assign(made.psu.state, { voltage: '0', on: false })
        signed.push(readFileSync(path.join(storeOf(made.home), 'ledger.jsonl'), 'utf8').includes(`"wire":["${line}"]`))
      }
    }
    // A disk that takes 40 ms over each entry.
    const store = Ledger.prototype['store']
    const spy = vi.spyOn(Ledger.prototype, 'store').mockImplementation(async function (entry) {
      await new Promise((resolve) => setTimeout(resolve, 40))
      return store.call(this, entry)
    })
    onTestFinished(() => spy.mockRestore())
    await made.run()
    expect(signed).toEqual([true, true])
  })
})

test('an in-flight entry can be taken back from before it is written', async () => {
  const root = scratch({ 'STATE.md': STATE })
  const seen = []
  const undo = await setInFlight(root, 'A run', async (kept) => {
    seen.push(kept, readFileSync(path.join(root, 'STATE.md'), 'utf8'))
  })
  expect(seen).toEqual([undo, STATE])
})

test("a new ledger and its mirror verify after each of their files' writes", async () => {
  const { station, site, ledger } = await emptyLedger()
  const { writeAtomic } = await vi.importActual<typeof files>('../../src/main/system/files')
  const found = []
  vi.mocked(files.writeAtomic).mockImplementation(async (...args) => {
    await writeAtomic(...args)
    found.push((await verify(station, site)).problems)
  })
  onTestFinished(() => void vi.mocked(files.writeAtomic).mockReset())
  await ledger.commit(REFUSAL)
  await ledger.close()
  expect([found.length > 3, found.flat()]).toEqual([true, []])
})

test('a ledger of which a kill left only the first entry gets its head before it grows', async () => {
  const { station, site, ledger } = await emptyLedger()
  await ledger.commit(REFUSAL)
  await ledger.close()
  const file = ledgerFileOf(site)
  writeFileSync(file, readFileSync(file, 'utf8').replace(/\n[^]*/, '\n'))
  rmSync(file.replace('.jsonl', '.head.json'))
  const next = await Ledger.open(site, station.key)
  await next.append(REFUSAL)
  expect((await readLedgerFile(file, true)).fault).toBe(null)
  await next.close()
})

test(...needs("a killed git's locks are removed, unless a git is at work", 'git', 'linux'), async () => {
  const { root, write } = softwareProject()
  const locks = ['.git/index.lock', '.git/HEAD.lock', '.git/refs/heads/main.lock']
  const left = () => locks.filter((name) => existsSync(path.join(root, name)))
  write(Object.fromEntries(locks.map((name) => [name, ''])))
  const git = spawn('git', ['cat-file', '--batch'], { cwd: root, env: { PATH: process.env.PATH } })
  await clearGitLocks(root)
  expect(left()).toEqual(locks)
  git.stdin.end()
  await once(git, 'close')
  await clearGitLocks(root)
  expect(left()).toEqual([])
})
