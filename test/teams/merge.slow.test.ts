import { readdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { type Bench, newProject, RECORDS } from './team'

const INPUTS = 'records/HUMAN_INPUTS.md'
const verdicts = async (bench: Bench) => (await bench.state()).project.runs.map(({ verdict }) => verdict).reverse()
const errors = (bench: Bench) =>
  bench.opened(async ({ state }) => (await state()).project.problems.filter(({ severity }) => severity === 'error'))

async function twoBenches(first: 'PASS' | 'FAIL' = 'PASS', second: 'PASS' | 'FAIL' = 'FAIL') {
  const a = await newProject()
  const b = a.clone()
  const runs = [await a.run(first), await b.run(second)]
  return { a, b, runs }
}

/** All is well here, and on a computer that has only a clone. */
async function expectSettled(bench: Bench) {
  expect((await bench.verify()).problems).toEqual([])
  expect((await bench.state()).gate.history.due).toEqual([])
  expect(await errors(bench)).toEqual([])
  bench.commit()
  expect(await bench.merge()).toMatchObject({ changed: false, conflicts: [] })
  expect(bench.git('status', '--porcelain')).toBe('')
  const reviewer = bench.clone()
  expect((await reviewer.verify()).problems).toEqual([])
  expect((await reviewer.state()).project.runs).toEqual((await bench.state()).project.runs)
}

describe(...needs('merging two benches', 'git'), () => {
  const keepBoth = (bench: Bench) => {
    for (const file of [RECORDS, INPUTS]) bench.edit(file, (text) => text.replace(/^[<=>]{7}.*\n/gm, ''))
    bench.git('checkout', '--ours', 'STATE.md')
    bench.commit()
  }
  test.each<[string, (a: Bench, b: Bench) => unknown]>([
    ['in conflict', (a, b) => expect(a.pull(b)).toBe(false)],
    ['in the diff3 style', (a, b) => (a.git('config', 'merge.conflictStyle', 'diff3'), a.pull(b))],
    ['with the markers committed', (a, b) => (a.pull(b), a.commit())],
    ['with the markers deleted', (a, b) => (a.pull(b), keepBoth(a))],
    ['for our side', (a, b) => (a.pull(b), a.git('checkout', '--ours', '.'), a.commit())],
    ['for their side', (a, b) => (a.pull(b), a.git('checkout', '--theirs', '.'), a.commit())],
    ['in a rebase', (a, b) => expect(a.pull(b, '--rebase')).toBe(false)],
  ])('left %s keeps both runs, and the FAIL counts', async (_, join) => {
    const { a, b, runs } = await twoBenches()
    for (const bench of [a, b]) bench.commit()
    join(a, b)
    expect((await a.state()).gate.history.due).not.toEqual([])
    expect(await a.verify()).toMatchObject({ ok: false, mergeDue: true })
    expect((await a.merge()).conflicts).toEqual([])
    expect(a.ids()).toEqual(['E001', 'E002'])
    expect(await verdicts(a)).toEqual(['PASS', 'FAIL'])
    expect(await a.status()).toBe('FAIL')
    expect(await a.call('evidence.export', { format: 'csv' })).toMatchObject({ verified: true })
    for (const { id } of runs) expect(a.read('outputs/export/readings.csv')).toContain(id)
    await expectSettled(a)
  })

  test('a FAIL comes after a later PASS that never saw it, and before one that did', async () => {
    const { a, b } = await twoBenches('FAIL', 'PASS')
    for (const bench of [a, b]) bench.commit()
    b.pull(a)
    await b.merge()
    expect(await verdicts(b)).toEqual(['PASS', 'FAIL'])
    expect(await b.status()).toBe('FAIL')
    await b.run('PASS')
    expect(await verdicts(b)).toEqual(['PASS', 'FAIL', 'PASS'])
    await expectSettled(b)
  })

  test("each side's references follow its records, and no word is lost", async () => {
    const { a, b } = await twoBenches()
    for (const [name, bench] of Object.entries({ a, b })) {
      bench.edit(RECORDS, (text) => `${text}\n## D001 - Choice of ${name}\n\nWhy: ${name} saw E001.\n`)
      bench.write({ [`${name}.md`]: `See [E001](${RECORDS}#e001), D001 and E001.csv.\n\n\`\`\`\nE001\n\`\`\`\n` })
      bench.edit('STATE.md', (text) => `${text}\nNote from ${name} on D001.\n`)
      bench.commit()
    }
    a.pull(b)
    expect(await a.merge()).toMatchObject({ conflicts: [] })
    expect(a.read('a.md')).toContain(`See [E001](${RECORDS}#e001), D001 and`)
    expect(a.read('b.md')).toBe(`See [E002](${RECORDS}#e002), D002 and E001.csv.\n\n\`\`\`\nE001\n\`\`\`\n`)
    expect(a.read(RECORDS)).toContain('## D001 - Choice of a\n\nWhy: a saw E001.')
    expect(a.read(RECORDS)).toContain('## D002 - Choice of b\n\nWhy: b saw E002.')
    expect(a.read('STATE.md')).toMatch(/Note from a on D001\.\n+Note from b on D002\./)
    expect(a.read('STATE.md')).toContain('Last applied human input: H002')
    expect(a.ids(INPUTS)).toEqual(['H001', 'H002'])
    await expectSettled(a)
  })

  test("a signed record's references are renumbered under signature", async () => {
    const { a, b } = await twoBenches()
    const table = { name: 'E001.csv', base64: Buffer.from('t,v\n1,2\n2,3\n').toString('base64'), options: {} }
    await b.call('evidence.import', { ...table, note: 'Taken after E001.', operator: 'Operator' })
    for (const bench of [a, b]) bench.commit()
    a.pull(b)
    await a.merge()
    expect(a.read(RECORDS)).toMatch(/## E002\n[^#]*Taken after E003\./)
    await expectSettled(a)
    a.edit(RECORDS, (text) => text.replace('after E003', 'after E001x'))
    expect((await a.verify()).problems).toMatchObject([{ message: 'E002 has changed since it was signed.' }])
  })

  test('a stash that is popped onto a later run, with CRLF line ends, is settled', async () => {
    const bench = await newProject()
    await bench.run()
    bench.commit()
    await bench.run('FAIL')
    bench.git('stash')
    await bench.run()
    bench.commit()
    expect(bench.tryGit('stash', 'pop').status).toBe(1)
    for (const file of [RECORDS, 'STATE.md']) bench.edit(file, (text) => text.replaceAll('\n', '\r\n'))
    expect(await bench.merge()).toMatchObject({ renumbered: [], conflicts: [] })
    expect(bench.ids().sort()).toEqual(['E001', 'E002', 'E003'])
    expect(bench.read(RECORDS)).not.toMatch(/[^\r]\n/)
    expect(await verdicts(bench)).toEqual(['PASS', 'FAIL', 'PASS'])
    await expectSettled(bench)
  })

  test('a merge that git then undoes leaves the FAIL standing, and can be made again', async () => {
    const { a, b } = await twoBenches()
    for (const bench of [a, b]) bench.commit()
    a.pull(b)
    await a.merge()
    a.git('reset', '--hard')
    a.git('clean', '-fd')
    expect(await a.status()).toBe('FAIL')
    await a.merge()
    await expectSettled(a)
  })

  test('an input that its side had not applied stays to be applied', async () => {
    const { a, b } = await twoBenches()
    await a.call('loop.steer', { operator: 'Operator', text: 'Use the other regulator.' })
    for (const bench of [a, b]) bench.commit()
    a.pull(b)
    await a.merge()
    expect(a.read(INPUTS)).toMatch(/## H002\n[^#]*other regulator/)
    expect(a.read('STATE.md')).toContain('Last applied human input: H001')
  })

  test("what is a person's to settle is named, and kept", async () => {
    const a = await newProject({ files: { [RECORDS]: '# Records\n\n## D001\n\nChoice: 10 k\n' } })
    const b = a.clone()
    for (const [value, bench] of Object.entries({ 11: a, 12: b })) {
      bench.edit(RECORDS, (text) => text.replace('10 k', `${value} k`))
      bench.edit('STATE.md', (text) => text.replace('Rail in band', `Rail at ${value} V`))
      bench.edit('outputs/REPORT.md', (text) => text.replace('# Report', `# Report ${value}`))
      await bench.run()
      bench.commit()
    }
    a.pull(b)
    const { conflicts } = await a.merge()
    expect(conflicts.map(({ file }) => file).sort()).toEqual(['STATE.md', 'outputs/REPORT.md', RECORDS])
    expect(a.read('STATE.md')).toContain('| Rail at 11 V; Rail at 12 V |')
    expect(a.read(RECORDS)).toContain('<<<<<<< ours\nChoice: 11 k\n=======\nChoice: 12 k\n>>>>>>> theirs\n')
    expect(a.ids()).toEqual(['D001', 'E001', 'E002'])
    const before = a.read(RECORDS)
    expect(await a.merge()).toMatchObject({ changed: false })
    expect(a.read(RECORDS)).toBe(before)
  })

  test('two sign-offs and two exports are settled', async () => {
    const { a, b, runs } = await twoBenches('PASS', 'PASS')
    for (const [operator, bench] of Object.entries({ Ada: a, Bo: b })) {
      await bench.call('project.signOff', { operator, candidate: (await bench.state()).gate.candidate, accept: [] })
      await bench.call('evidence.export', { format: 'csv' })
      bench.commit()
    }
    a.pull(b)
    expect((await a.merge()).conflicts).toEqual([])
    expect(a.read('outputs/REPORT.md').match(/^## Validation result|^[<=>]{7}/gm)).toEqual(['## Validation result'])
    expect(a.read('outputs/REPORT.md')).toMatch(/Ada[^]*Bo/)
    for (const { id } of runs) expect(a.read('outputs/export/readings.csv')).toContain(id)
    await expectSettled(a)
  })

  test('both may merge, go on, and pull from each other', async () => {
    const { a, b } = await twoBenches()
    for (const bench of [a, b]) bench.commit()
    const before = a.clone()
    await a.run()
    a.commit()
    for (const [bench, other] of [
      [a, b],
      [b, before],
    ]) {
      bench.pull(other)
      await bench.merge()
      bench.commit()
    }
    for (const [bench, other] of [
      [a, b],
      [b, a],
    ]) {
      bench.pull(other)
      expect((await bench.merge()).conflicts).toEqual([])
      expect([bench.ids().length, bench.ids(INPUTS).length]).toEqual([3, 2])
      await expectSettled(bench)
    }
    expect((await a.state()).project.runs).toEqual((await b.state()).project.runs)
  })

  test('two clones on one station keep a mirror each', async () => {
    const a = await newProject()
    const b = a.clone(a.home)
    await a.run()
    await b.run('FAIL')
    for (const bench of [a, b]) bench.commit()
    a.pull(b)
    await a.merge()
    expect(readdirSync(path.join(a.root, 'records/ledger'))).toHaveLength(4)
    expect(await verdicts(a)).toEqual(['PASS', 'FAIL'])
    await expectSettled(a)
  })

  test("deleting the other bench's mirror takes no FAIL away", async () => {
    const { a, b } = await twoBenches()
    for (const bench of [a, b]) bench.commit()
    a.pull(b)
    await a.merge()
    for (const name of readdirSync(path.join(b.root, 'records/ledger')))
      rmSync(path.join(a.root, 'records/ledger', name))
    expect(await verdicts(a)).toEqual(['PASS', 'FAIL'])
    a.commit()
    a.commit()
    const reviewer = a.clone()
    for (const bench of [a, reviewer]) {
      expect((await bench.verify()).problems).toMatchObject([
        { message: expect.stringContaining('has seen the ledger') },
      ])
      await bench.merge()
      expect(await verdicts(bench)).toEqual(['PASS', 'FAIL'])
      await expectSettled(bench)
    }
  })
})
