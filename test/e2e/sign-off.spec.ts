import { ADDRESS } from '../hosts/process'
import { connectPage } from '../support/page'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

const REPORT = `# Report

## Summary

Nothing has run on the instrument.

## Validation

1. Power the board and measure its rail (REQ-001, REQ-002).

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { set: psu.output, to: on }
   - { measure: psu.rail, expect: 3.3 V ± 2 % }
   \`\`\`
`

test('failed units are named on Overview and at the sign-off, which needs a reason for each @chromium', async ({
  rig,
  launch,
}) => {
  await rig.write('outputs/REPORT.md', REPORT)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.go('Procedure')
  rig.supply.rail = '2.9'
  await page.getByRole('textbox', { name: 'Unit serial number' }).fill('U1')
  await ui.button('Start validation').click()
  await expect(ui.verdict).toHaveText('FAIL')

  await ui.go('Lots')
  await page.getByRole('combobox', { name: 'Lot' }).fill('L1')
  const field = page.getByRole('textbox', { name: 'Serial number' })
  await field.focus()
  for (const [serial, rail, verdict] of [
    ['U2', '3.6', 'FAIL'],
    ['U3', '3.3', 'PASS'],
  ]) {
    rig.supply.rail = rail
    await page.keyboard.type(` ${serial}\n\n`)
    await expect(page.getByRole('status', { name: 'Unit result' })).toContainText(new RegExp(`${serial}\\s*${verdict}`))
    await expect(field).toBeFocused()
  }
  await expect(ui.region('Yield')).toContainText(/Lot L1.*Yield\s*50 %.*Too few units/s)
  await expect(ui.region('Failures by cause')).toContainText('psu.rail too high')

  await ui.go('Overview')
  await expect(ui.region('Next')).toContainText('Not everything passed')
  await expect(ui.requirement('REQ-001')).toContainText(/U1, U2 \(2 of 3\).*FAIL/s)
  await expect(ui.region('Human action required')).toBeVisible()

  await ui.button('Review and sign off').click()
  await expect(page.getByRole('dialog')).toContainText('The report is older than the run.')
  await page.getByRole('textbox', { name: 'Unit U1 failed' }).fill('A solder bridge.')
  await expect(ui.button('Sign off')).toBeDisabled()
  await page.keyboard.press('Escape')
  await ui.button('Review and sign off').click()
  await ui.button('Use this reason for the rest').click()
  const report = page.getByRole('article', { name: 'The report as it will stand' })
  await expect(report).toContainText(/Unit U2 failed.*A solder bridge\..*Nothing has run/s)
  await ui.button('Sign off').click()

  await expect(ui.region('Next')).toContainText('Validated')
  await expect(ui.region('Findings').getByText('set aside')).toHaveCount(2)
  await expect(ui.region('Human action required')).toHaveCount(0)
})

test('a label is taken for no name, and a reworded requirement is put before the signer @chromium', async ({
  rig,
  launch,
}) => {
  const action = '{ measure: psu.rail, expect: 3.3 V ± 2 % }'
  await rig.write(
    'outputs/REPORT.md',
    `## Validation\n\n1. Read it (REQ-001, REQ-002).\n\n   \`\`\`bench\n   - ${action}\n   \`\`\`\n`,
  )
  const { page, host } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  const other = await connectPage(await host.printed(ADDRESS))
  await other.invoke('desk.prefer', { operator: '' })
  await page.reload()
  await ui.scan('20260005')
  const name = page.getByRole('textbox', { name: 'Your name' })
  await name.fill('20260006')
  await name.press('Enter')
  await expect(page.getByText('That looks like a scanned serial number.')).toBeVisible()
  await name.fill('Operator')
  await name.press('Enter')
  const result = page.getByRole('status', { name: 'Unit result' })
  await expect(result).toContainText(/20260005\s*PASS/)

  await rig.edit('PROJECT.md', /$/, '\n## Requirements\n\n- REQ-001: The rail is 3.3 V within 1 %\n')
  await ui.scan('20260006')
  await expect(result).toContainText(/20260006\s*PASS/)
  await ui.go('Overview')
  await ui.button('Review and sign off').click()
  await expect(page.getByRole('table', { name: 'What is signed' })).toContainText('within 1 %')
  await expect(page.getByText('The words of REQ-001 have changed since E001').first()).toBeVisible()
})
