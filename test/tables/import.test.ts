import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { hashContent } from '../../src/main/system/content'
import { sha256 } from '../../src/main/system/files'
import { commandLine } from '../support/cli'
import { open, STATE } from '../support/rig'
import { scratch } from '../support/scratch'

const LOG = '\ufeffday;rail (V)\r\n01/02/2024;3,301\r\n02/02/2024;3,299\r\n'
const SETTLED = ['--dates', 'dmy', '--decimal', 'comma', '--json']

function place() {
  const [root, home] = [scratch({ 'STATE.md': STATE }), scratch()]
  const file = path.join(scratch({ 'my log #2.txt': LOG }), 'my log #2.txt')
  return { root, home, file, cli: commandLine({ root, home }) }
}

test('an import is kept byte for byte with its options, is signed, and changes no requirement', async () => {
  const { root, home, file, cli } = place()
  const { json } = await cli.run('import', file, '--requirement', 'req-001', '--note', 'PASS\n## E099', ...SETTLED)
  expect(json).toMatchObject({ evidence: 'E001', rows: 2, path: expect.stringMatching(/^outputs\/runs\/.*\.csv$/) })
  expect(readFileSync(path.join(root, json.path))).toEqual(Buffer.from(LOG))
  expect(readFileSync(path.join(root, 'STATE.md'), 'utf8')).toBe(STATE)

  const { call, state } = await open(root, home)
  const { requirements } = (await state()).project
  const evidence = await call('workspace.records')
  expect(evidence).toMatchObject([
    { fields: { 'Kind / scope': 'human report (imported)' }, mentions: ['REQ-001', 'E099'] },
  ])
  expect(evidence[0].files).toContain(json.path)
  expect(requirements[0].status).toBe('UNTESTED')
  expect(await call('series.view', { source: json.path, columns: 100 })).toMatchObject({
    traces: [{ time: [0, 86_400], value: [3.301, 3.299] }],
  })
  expect(await call('ledger.verify')).toMatchObject({ ok: true, evidence: 3 })

  const altered = () => call('evidence.altered', { files: [json.path, 'STATE.md'] })
  expect(await altered()).toEqual([])
  const options = json.path.replace(/[^/]+$/, 'import.json')
  writeFileSync(path.join(root, json.path), LOG.replace('3,299', '3,300'))
  rmSync(path.join(root, options))
  expect(await altered()).toEqual([
    { file: json.path, record: 'E001', missing: false },
    { file: options, record: 'E001', missing: true },
  ])
})

test('a dry run, an ambiguous file and an unknown requirement write nothing', async () => {
  const { root, home, file, cli } = place()
  expect((await cli.run('import', file, '--dry-run', ...SETTLED)).json.columns).toMatchObject([
    { name: 'rail', unit: 'V', statistics: { count: 2, min: 3.299, max: 3.301 } },
  ])
  expect([readdirSync(root), readdirSync(home)]).toEqual([['STATE.md'], []])
  expect(await cli.run('import', file)).toMatchObject({ code: 2, stderr: expect.stringContaining('--dates dmy') })
  expect(await cli.run('import', file, '--requirement', 'REQ-9', ...SETTLED)).toMatchObject({
    code: 2,
    json: { error: { message: 'There is no requirement REQ-9.' } },
  })
  expect(['outputs', 'records/RECORDS.md'].filter((name) => existsSync(path.join(root, name)))).toEqual([])
})

test.each(['\r|\n', '\r|x', '\r\r|\n', '\r|\r\n', '\r|'])(
  'a long file is hashed alike with %j where its chunks meet',
  async (join) => {
    const [before, after] = join.split('|')
    const text = `a\r\nb\rc`.padEnd(2 ** 20 - before.length, 'x') + before + after
    expect(await hashContent(path.join(scratch({ 'a.csv': text }), 'a.csv'))).toBe(
      sha256(text.replaceAll('\r\n', '\n')),
    )
  },
)
