import { readFile } from 'node:fs/promises'
import { execa } from 'execa'
import { inRoot } from '../../scripts/programs.js'
import { cleanEnvironment } from '../hosts/process'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

const REPORT = `# Report

## Physical validation procedure

1. Power the board and measure its rail (REQ-001).

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { set: psu.output, to: on }
   - { measure: psu.rail, as: rail, expect: 3.3 V ± 2 % }
   \`\`\`
`

test('a reviewer follows a requirement to its readings across runs', { tag: '@chromium' }, async ({ rig, launch }) => {
  await rig.write('outputs/REPORT.md', REPORT)
  const { page, home } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  const env = cleanEnvironment(home)
  for (const [serial, rail] of Object.entries({ A1: '3.3', A2: '3.34', A3: '3.38' })) {
    rig.supply.rail = rail
    await execa(process.execPath, [inRoot('bin', 'benchgate.js'), 'run', rig.root, '--serial', serial], {
      ...{ env, extendEnv: false, reject: false, stdin: 'ignore' },
    })
  }

  await ui.go('Evidence')
  await ui.button('REQ-001').click()
  await expect(ui.region('Requirement REQ-001').getByRole('row', { name: 'E003' })).toContainText(/FAIL.*A3/)
  const bench = page.getByRole('figure', { name: 'On the bench' })
  await expect(bench).toContainText(/Least margin -0\.014 V\s*Drift \+0\.04 V/)
  await expect(bench.getByRole('img', { name: 'Chart of rail across runs' })).toBeVisible()

  await page.getByRole('combobox', { name: 'Verdict' }).selectOption('PASS')
  await expect(bench).toContainText('Least margin 0.026 V')
  await page.getByRole('combobox', { name: 'Unit under test' }).selectOption('A1')
  await expect(page.getByRole('heading', { name: 'Runs (1)' })).toBeVisible()
  await bench.getByRole('button', { name: 'E001' }).click()
  await expect(ui.verdict).toHaveText('PASS')

  await ui.button('Export this run…').click()
  await expect(page.getByRole('combobox', { name: 'Run', exact: true })).toContainText('E001, validation, A1, PASS')
  const [tab] = await Promise.all([page.context().waitForEvent('page'), ui.button('Print…').click()])
  await expect(tab.getByRole('heading', { name: 'E001: validation of A1, PASS' })).toBeVisible()
  await expect(tab.getByRole('row', { name: /Unit A3 failed.*not in this report/ })).toBeVisible()
  await tab.close()

  await page.getByRole('combobox', { name: 'What to export' }).selectOption('The runs that count')
  for (const [name, file] of Object.entries({ Report: 'report.html', Readings: 'readings.csv' })) {
    const [download] = await Promise.all([page.waitForEvent('download'), ui.button(`Save ${name}`).click()])
    expect(await rig.read(`outputs/export/${file}`)).toContain('3.38')
    expect(await readFile(await download.path(), 'utf8')).toBe(await rig.read(`outputs/export/${file}`))
  }
})

test('an import is settled by typing its header, channel and units', { tag: '@chromium' }, async ({ rig, launch }) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Evidence')
  const dataTransfer = await page.evaluateHandle(() => {
    const rows = ['0,in,1.2 V', '1,out,550 mV', '2,in,800', '3,out,>5 V', '4,in,1.1 V', '5,out,600 mV']
    const transfer = new DataTransfer()
    transfer.items.add(new File([['t (s),Point,U', 'see photo,,below', ...rows, ''].join('\n')], 'probe.csv'))
    return transfer
  })
  await page.getByRole('heading', { name: 'Evidence', exact: true }).dispatchEvent('drop', { dataTransfer })
  const dialog = page.getByRole('dialog', { name: 'Import probe.csv' })
  const type = async (name: string, text: string) => {
    await dialog.getByRole('textbox', { name }).fill(text)
    await page.keyboard.press('Enter')
  }
  await type('Line of the header', 'one')
  await expect(dialog.getByRole('alert')).toContainText('"Line of the header" must be the number of a line.')
  await expect(ui.region('The file as read')).toBeVisible()
  await expect(ui.button('Import')).toBeDisabled()
  await type('Line of the header', '1')
  await expect(ui.alert('The rows take turns by "Point"')).toBeVisible()
  await type('A channel for each', 'point')
  await expect(ui.alert('"800" has no unit')).toBeVisible()
  await type('Units', 'U = mV')
  await expect(dialog.getByRole('row', { name: /^in U/ })).toHaveText(/3\s*0\.8\s*1\.03\d*\s*1\.2/)
  await expect(dialog.getByRole('row', { name: /^out U/ })).toContainText(/0\.6\s*1 out of range \(>5 V\)/)
  await expect(ui.region('The file as read')).toBeInViewport({ ratio: 0.9 })
  await ui.button('Import').click()
  await page.getByRole('textbox', { name: 'Your name' }).fill('Operator')
  await ui.button('Continue').click()

  const record = page.getByRole('article', { name: 'Record E001' })
  await expect(record).toContainText('unit U = mV, header 1, by point')
  await expect(record.getByRole('row', { name: /^out U/ })).toContainText('1 out of range (>5 V)')
  await expect(ui.region('Charts')).toContainText('Readings out of range, not in the min, mean or max of U: 1')
})

test(
  'a dropped CSV is settled, imported, and laid over one that a record names',
  { tag: '@chromium' },
  async ({ rig, launch }) => {
    await rig.write('outputs/old.csv', 'time (s),rail (mV)\n0,3290\n60,3310\n')
    await rig.write('records/RECORDS.md', '# Records\n\n## E001\n\nResult: PASS. See outputs/old.csv.\n')
    const { page } = await launch(rig.root)
    const ui = operate(page)
    await ui.go('Evidence')
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer()
      transfer.items.add(new File(['Soak\nat;rail (V)\n01/02/2024 10:00;3,3\n01/02/2024 10:01;3,28\n'], 'soak.csv'))
      return transfer
    })
    await page.getByRole('heading', { name: 'Evidence', exact: true }).dispatchEvent('drop', { dataTransfer })
    await expect(ui.alert('Line 3: "01/02/2024 10:00" could have the day or the month first.')).toBeVisible()
    await expect(ui.button('Import')).toBeDisabled()
    await expect(ui.region('The file as read').getByRole('row', { name: '3 01/02/2024 10:00 3,3' })).toBeVisible()
    await ui.button('The day first').click()
    await ui.button('Import').click()
    await page.getByRole('textbox', { name: 'Your name' }).fill('Operator')
    await ui.button('Continue').click()

    await expect(page.getByRole('article', { name: 'Record E002' })).toContainText('human report (imported)')
    await expect(ui.region('Charts')).toContainText('Rows above the table skipped: 1 (line 1 "Soak").')
    await expect(ui.region('rail')).toContainText('min 3.28 · max 3.3')
    await ui.button('See the file').click()
    await expect(page.getByRole('dialog').getByRole('cell', { name: '3,28', exact: true })).toBeVisible()
    await page.keyboard.press('Escape')

    const [copy] = /outputs\/runs\/[^/]+\/soak\.csv/.exec(await rig.read('records/RECORDS.md'))
    await rig.edit(copy, '3,3\n', '3,31\n')
    await ui.button('Compare…').click()
    await expect(ui.alert('soak.csv has changed since E002 signed it.')).toBeVisible()
    await expect(ui.region('rail')).toContainText(/E002 soak\.csv.*min 3\.28.*E001 old\.csv.*min 3\.29 · max 3\.31/s)
  },
)
