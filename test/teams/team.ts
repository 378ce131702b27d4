// Benches that share a project through real git. Each action opens the workspace and closes it, as a command does.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { device, layOutBench } from '../bench/workspace'
import { supplyOnLan } from '../support/lan'
import { open } from '../support/rig'
import { scratch, writeFiles } from '../support/scratch'

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: os.devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_EDITOR: 'true',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
}

export const RECORDS = 'records/RECORDS.md'

export function benchAt(root: string, home: string, psu) {
  const tryGit = (...args: string[]) => spawnSync('git', args, { cwd: root, env: ENV, encoding: 'utf8' })
  const git = (...args: string[]) => {
    const { status, stdout, stderr } = tryGit(...args)
    if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stdout}${stderr}`)
    return stdout.trim()
  }
  async function opened<T>(job: (owner: Awaited<ReturnType<typeof open>>) => Promise<T>) {
    const owner = await open(root, home)
    try {
      return await job(owner)
    } finally {
      await owner.workspace.close('closed')
    }
  }
  const read = (name: string) => readFileSync(path.join(root, name), 'utf8')
  const write = (files) => writeFiles(root, files)
  return {
    root,
    home,
    psu,
    git,
    tryGit,
    opened,
    read,
    write,
    edit: (name: string, change: (text: string) => string) => write({ [name]: change(read(name)) }),
    ids: (name = RECORDS) => [...read(name).matchAll(/^## ([EDH]\d+)/gm)].map(([, id]) => id),
    commit: () => (git('add', '-A'), git('commit', '--allow-empty', '-qm', 'Work')),
    /** Whether git merged it without a conflict. */
    pull: (other: { root: string }, ...flags: string[]) =>
      tryGit('pull', '-q', ...(flags.length ? flags : ['--no-rebase']), other.root, 'HEAD').status === 0,
    clone(station = scratch()) {
      const folder = scratch()
      git('clone', '-q', '.', folder)
      return benchAt(folder, station, psu)
    },
    run: (verdict: 'PASS' | 'FAIL' = 'PASS', options = {}) =>
      opened(async ({ state, approve, run }) => {
        if ((await state()).gate.grant?.status !== 'live') await approve()
        psu.quirk = (line) => (line === 'MEAS:VOLT?' ? (verdict === 'PASS' ? '5.01' : '4.2') : undefined)
        const { id, evidence, verdict: got } = await run(options)
        if (got !== verdict) throw new Error(`The run gave ${got}.`)
        return { id, record: evidence[0] }
      }),
    state: () => opened(({ state }) => state()),
    call: (method: string, params = {}) => opened(({ call }) => call(method, params)),
    verify: () => opened(({ call }) => call('ledger.verify')),
    merge: () => opened(({ call }) => call('history.merge', { operator: 'Operator' })),
    status: () => opened(async ({ requirement }) => (await requirement()).status),
  }
}

export type Bench = ReturnType<typeof benchAt>

/** A project with one commit and no record. */
export async function newProject(contents = {}) {
  const psu = await supplyOnLan()
  const { root, home } = layOutBench({ devices: { psu: device(psu) }, ...contents })
  const bench = benchAt(root, home, psu)
  bench.git('init', '-qb', 'main')
  bench.commit()
  return bench
}
