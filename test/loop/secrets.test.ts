import { generateKeyPairSync, randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { findSecrets, maskSecrets } from '../../src/main/system/secrets'
import { project } from '../setup/support'
import { scratch } from '../support/scratch'
import { looping, softwareProject } from './support'

const TOKEN = `ghp_${randomBytes(18).toString('hex')}`
const keyOf = (type, more = {}) =>
  generateKeyPairSync(type, { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem', ...more })
const everyCommit = ({ git }) => git('log', '--all', '--patch')

test.each([
  ['a token', { 'a.py': `\nT = "${TOKEN}"\n` }, ['a.py:2']],
  ['a token that PowerShell wrote', { 'a.txt': Buffer.from(`\uFEFF\r\n${TOKEN}\r\n`, 'utf16le') }, ['a.txt:2']],
  ['a token far into a file', { 'a.log': `${'0123456789\n'.repeat(190_000)}${TOKEN}\n` }, ['a.log:190001']],
  ['a key with CRLF', { k: `\r\n${keyOf('ec').replaceAll('\n', '\r\n')}` }, ['k:2']],
  ['a short key', { k: keyOf('ed25519') }, ['k:1']],
  ['an encrypted key', { k: keyOf('ec', { cipher: 'aes-128-cbc', passphrase: 'p' }) }, ['k:1']],
  ['a key by its name', { 'ssh/id_rsa': 'x', 'ssh/id_rsa.pub': 'x' }, ['ssh/id_rsa:1']],
  ['hashes and addresses', { 'a.md': `${randomBytes(32).toString('hex')} socket://127.0.0.1:5025 123456789012` }, []],
  ['an allowed line', { 'a.py': `T = "${TOKEN}"  # secretlint-disable-line\nU = "${TOKEN}"` }, ['a.py:2']],
  [
    'allowed files',
    { '.secretlintignore': '\uFEFF# Mocks\r\nid_rsa\r\nmocks/\r\n', 't/id_rsa': '', 'mocks/a': TOKEN },
    [],
  ],
])('the scan of %s', async (_, files, places) => {
  const found = await findSecrets(scratch(files), Object.keys(files))
  expect(found.map(({ file, line }) => `${file}:${line}`)).toEqual(places)
})

test('a secret is masked, and a line that is committed already is no new one', async () => {
  expect(await maskSecrets(`Use ${TOKEN}\nnext`)).toBe(`Use ${'*'.repeat(40)}\nnext`)
  expect(await findSecrets(scratch({ a: `${TOKEN}\nmore\n` }), ['a'], async () => `${TOKEN}\n`)).toEqual([])
})

test("no commit takes a secret: not the user's first, an agent's own, a record or the kept copy", async () => {
  const bench = await looping(softwareProject())
  bench.write({ id_rsa: keyOf('ec') })
  await expect(bench.begin('true', {}, { commitFirst: true })).rejects.toThrow('a secret in id_rsa:1')
  bench.git('clean', '--force')
  await bench.call('loop.steer', { operator: 'Operator', text: `Log in with ${TOKEN}` })

  const commit = 'git add . && git -c user.name=A -c user.email=a@localhost commit -qm'
  const leak = `printf 42 > answer.txt; echo ${TOKEN} | tee token.txt; ${commit} ${TOKEN}`
  const run = await bench.loop(leak, { max_runs: '1' })
  expect(run.iterations[0].gates).toMatchObject([
    { name: 'test', passed: true },
    { name: 'secrets', passed: false, output: expect.stringContaining('token.txt:1 (GITHUB_TOKEN)') },
  ])
  expect(run.reason).toMatch(/on the branch benchgate\/kept-.*records\/HUMAN_INPUTS.md:\d+/)
  expect(bench.git('show', `benchgate/kept-${run.id}:answer.txt`, 'HEAD:answer.txt')).toBe('4241')
  expect(run.reason + run.iterations[0].reasons + everyCommit(bench)).not.toContain(TOKEN)

  const allowed = await bench.loop('echo token.txt > .secretlintignore', { max_runs: '1' })
  expect([allowed.iterations[0].status, allowed.weakened]).toMatchObject(['committed', [{ path: '.secretlintignore' }]])
})

test("a variant's branch takes no secret, and set-up leaves one out of its commit", async () => {
  const bench = await looping(softwareProject())
  const run = await bench.loop(`printf 42 > answer.txt; echo ${TOKEN} > token.txt`, { pattern: 'infinite', count: '1' })
  expect([run.variants[0].status, bench.git('show', `${run.variants[0].branch}:answer.txt`)]).toEqual(['failed', '42'])
  expect(run.iterations[0].reasons.at(-1)).toMatch(/^token.txt may hold a secret.*A copy is in/)

  const made = project()
  const { notes } = await made.setUp({ answers: { objective: 'Sum a column' } }, [
    { name: 'access.txt', bytes: Buffer.from(TOKEN) },
  ])
  expect(notes[0]).toContain('a secret in references/access.txt:1')
  expect(made.git('ls-files', 'PROJECT.md')).toBe('PROJECT.md')
  expect(everyCommit(bench) + everyCommit(made)).not.toContain(TOKEN)
})
