import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { approvedRig, open } from '../support/rig'
import { scratch } from '../support/scratch'

async function afterARun() {
  const made = await approvedRig()
  const { id } = await made.run()
  await made.call('gate.revoke')
  await made.workspace.close('closed')
  const within = (folder, ending = '') =>
    path.join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(ending)),
    )
  return {
    ...made,
    own: path.join(within(path.join(made.home, 'workspaces')), 'ledger.jsonl'),
    mirror: within(path.join(made.root, 'records/ledger'), '.jsonl'),
    csv: path.join(made.root, `outputs/runs/${id}/readings.csv`),
    records: path.join(made.root, 'records/RECORDS.md'),
    verify: async (root = made.root, home = made.home) => (await open(root, home)).call('ledger.verify'),
  }
}

const edit = (file, change) => writeFileSync(file, change(readFileSync(file, 'utf8')))
const onLines = (change) => (text) => `${change(text.trimEnd().split('\n')).join('\n')}\n`
const TAMPERINGS = [
  ['a changed entry', (text) => text.replace('VOLT 5', 'VOLT 9')],
  ['a dropped entry', onLines((lines) => lines.toSpliced(3, 1))],
  ['swapped entries', onLines((lines) => lines.toSpliced(2, 2, lines[3], lines[2]))],
  ['a revocation cut off the end', onLines((lines) => lines.slice(0, -1))],
  ['an emptied file', () => ''],
]

describe(...needs('the ledger', 'serial'), () => {
  test.each(TAMPERINGS)('with %s approves nothing', async (_, change) => {
    const { own, root, home, psu } = await afterARun()
    edit(own, change)
    psu.received.length = 0
    const { run, call, approve } = await open(root, home)
    await expect(run()).rejects.toMatchObject({ code: 'ledger' })
    await expect(approve()).rejects.toMatchObject({ code: 'ledger' })
    expect((await call('ledger.verify')).problems[0].file).toBe(own)
    expect(psu.received).toEqual([])
  })

  test.each(TAMPERINGS)('finds %s in its mirror', async (_, change) => {
    const { mirror, verify } = await afterARun()
    edit(mirror, change)
    expect(await verify()).toMatchObject({ ok: false, problems: [{ file: expect.stringMatching(/^records\/ledger/) }] })
  })

  test.each([
    ['a changed reading', ({ csv }) => edit(csv, (text) => text.replace('3.301', '3.300'))],
    ['a deleted file', ({ csv }) => rmSync(csv)],
    ['a changed record', ({ records }) => edit(records, (text) => text.replace('3.301', '3.300'))],
  ])('finds %s', async (_, change) => {
    const made = await afterARun()
    change(made)
    expect(await made.verify()).toMatchObject({ ok: false, problems: [{ message: expect.stringContaining('E001') }] })
  })

  test("verifies on another computer, after git's line-end conversion", async () => {
    const { root, mirror, csv, records, verify } = await afterARun()
    for (const file of [mirror, mirror.replace('.jsonl', '.head.json'), csv, records])
      edit(file, (text) => text.replaceAll('\n', '\r\n'))
    appendFileSync(records, '\r\nA later remark.\r\n')
    const clone = scratch()
    await cp(root, clone, { recursive: true })
    const { keys } = await verify()
    expect(await verify(clone, scratch())).toMatchObject({ ok: true, evidence: 3, keys })
  })

  test("keeps a clone's history when the clone is approved on the same station", async () => {
    const { root, home } = await afterARun()
    const clone = scratch()
    await cp(root, clone, { recursive: true })
    const { approve, run, call } = await open(clone, home)
    await approve()
    await run()
    expect(await call('ledger.verify')).toMatchObject({ ok: true, evidence: 6 })
  })

  test('goes on after a crash that left half an entry', async () => {
    const { own, root, home } = await afterARun()
    appendFileSync(own, '{"v":1,"seq":')
    const { approve, run, call } = await open(root, home)
    await approve()
    expect((await run()).verdict).toBe('PASS')
    expect((await call('ledger.verify')).ok).toBe(true)
  })
})
