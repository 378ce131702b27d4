import { readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import { execa } from 'execa'
import { inRoot } from '../../scripts/programs.js'
import { cleanEnvironment } from '../hosts/process'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

const REPORT = `# Report

## Physical validation procedure

1. Measure the rail (REQ-001).

   \`\`\`bench
   - { measure: psu.rail, expect: 3.3 V ± 2 % }
   \`\`\`
`

test(
  "another station's work is merged, and a removal is signed for",
  { tag: '@chromium' },
  async ({ rig, launch }, info) => {
    await rig.write('outputs/REPORT.md', REPORT)
    const { page, home } = await launch(rig.root)
    const ui = operate(page)
    await ui.approve()
    await execa(process.execPath, [inRoot('bin', 'benchgate.js'), 'run', rig.root, '--rehearse', '--json'], {
      env: cleanEnvironment(path.join(home, 'other-station')),
      extendEnv: false,
      stdin: 'ignore',
    })
    await rig.edit('records/RECORDS.md', /$/, '\n## E001\n\nResult: The case stays cool.\n')

    const banner = page.getByRole('note').filter({ hasText: 'needs a merge' })
    await expect(banner).toContainText('More than one record has the id E001')
    await ui.go('Ledger')
    await expect(ui.region('Other ledgers')).toContainText('Only its failures')
    await page.screenshot({ path: info.outputPath('due.png') })
    await ui.button('Merge histories…').click()
    await expect(page.getByRole('dialog')).toContainText('Compare the key')
    await page.screenshot({ path: info.outputPath('merge.png') })
    await ui.button('Merge').click()
    await expect(ui.alert('Merged and verified.')).toBeVisible()
    await ui.button('Done').click()
    await expect(banner).toBeHidden()
    await expect(ui.region('Other ledgers')).toContainText('All of it')
    expect(await rig.read('records/RECORDS.md')).toContain('## E002\n\nResult: The case stays cool.')

    await rm(path.join(rig.root, 'outputs/runs', (await readdir(path.join(rig.root, 'outputs/runs')))[0]), {
      recursive: true,
    })
    await ui.button('Verify').click()
    await expect(ui.alert('Verification failed.')).toContainText('git has no copy here.')
    await page.screenshot({ path: info.outputPath('verify.png') })
    await ui.button('Sign for a removal…').click()
    await page.getByRole('textbox', { name: 'Why?' }).fill('Only a rehearsal.')
    await page.screenshot({ path: info.outputPath('removal.png') })
    await ui.button('Sign').click()
    await expect(ui.alert('The ledger and its evidence are intact.')).toContainText('Only a rehearsal.')
  },
)
