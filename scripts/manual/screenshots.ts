// `npm run screenshots`: takes the manual's pictures from the built console, on simulators. It needs pngquant.
import { execFileSync } from 'node:child_process'
import type { Page } from '@playwright/test'
import { changeWatching } from '../../src/main/station/watching'
import { expect } from '../../test/e2e/support/launch'
import { operate } from '../../test/e2e/support/operator'
import { supplyAtPlace } from '../../test/e2e/support/place'
import { test } from '../../test/e2e/support/rig'
import { withAgent } from '../../test/e2e/support/scripted'
import { freePort } from '../../test/remote/support'
import { fakeLabgrid } from '../../test/support/labgrid/fake'
import { inRoot } from '../programs.js'

/** A palette makes a picture a third of the size. */
async function shoot(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0)
  const input = await page.screenshot({ animations: 'disabled' })
  execFileSync('pngquant', ['--force', '--strip', '--nofs', '--output', inRoot('docs/images', `${name}.png`), '-'], {
    input,
  })
}

const reportOf = (within: string): string => `## Validation

1. Power the board, and measure its rail (REQ-001).

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { set: psu.output, to: on }
   - { measure: psu.rail, as: rail, expect: 3.3 V ± 2 %${within} }
   \`\`\`
`

test('the demo', async ({ launch, sharedBrowser }) => {
  const { page, home } = await launch('demo')
  const ui = operate(page)
  await ui.go('Review')
  await ui.region('Device psu').waitFor()
  await shoot(page, 'review')
  await ui.approve()

  await changeWatching(home, { port: await freePort() })
  await ui.button('Another room').click()
  await ui.button('Switch on').click()
  const address = await page.getByRole('textbox', { name: 'Address' }).inputValue()
  await ui.button('Close').click()
  const phone = await (await sharedBrowser()).newPage({ viewport: { width: 390, height: 720 } })
  await phone.goto(address)

  await ui.start()
  await ui.done('Step 1 of 5')
  const typed = page.getByRole('textbox', { name: '20 to 60 °C' })
  await typed.fill('42.7')
  await expect(ui.button('Done')).toBeEnabled()
  await shoot(page, 'procedure')
  await expect(operate(phone).region('Run')).toContainText('Step 5 of 5')
  await shoot(phone, 'watching')
  await ui.done('Step 5 of 5')
  await expect(ui.verdict).toContainText('PASS')
  await page.getByRole('img', { name: /^Chart of efficiency/ }).scrollIntoViewIfNeeded()
  await shoot(page, 'result')

  await ui.go('Live')
  await ui.button('Watch').click()
  await ui.button('Start watching').click()
  for (const [name, value] of [
    ['New current', '0.5'],
    ['New voltage', '12'],
  ] as const) {
    await page.getByRole('textbox', { name }).fill(value)
    await page.keyboard.press('Enter')
    await page.waitForTimeout(2000)
  }
  await ui.button('on').click()
  await page.waitForTimeout(4000)
  await shoot(page, 'live')
})

test('a lot', async ({ rig, launch }) => {
  await rig.write('outputs/REPORT.md', reportOf(''))
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.go('Lots')
  await page.getByRole('combobox', { name: 'Lot' }).fill('W52')
  await page.getByRole('textbox', { name: 'Serial number' }).focus()
  for (const [index, railV] of [3.301, 3.312, 3.289, 3.305, 3.371, 3.296, 3.318, 3.303, 3.281, 3.308].entries()) {
    const serial = `SN${101 + index}`
    rig.supply.rail = String(railV)
    await page.keyboard.type(`${serial}\n`)
    await expect(page.getByRole('status', { name: 'Unit result' })).toContainText(
      new RegExp(`${serial}\\s*(PASS|FAIL)`),
    )
  }
  await expect(ui.region('Yield')).toContainText('90 %')
  await shoot(page, 'lots')
})

test('places', async ({ rig, launch }) => {
  const units = await Promise.all(['1', '2', '3', '4'].map(supplyAtPlace))
  for (const unit of units.slice(0, 2)) unit.rail = '3.302'
  const lab = await fakeLabgrid(Object.fromEntries(units.map(({ place }, index) => [`b${index + 1}`, place])))
  await lab.take('b4', 'rf-lab/ci')
  await rig.write('outputs/REPORT.md', reportOf(', within: 10 min'))
  await rig.edit('bench.yaml', /serial: .*/, 'labgrid: psu')
  await rig.edit('bench.yaml', /$/, `labgrid: { coordinator: "${lab.address}", tags: { board: buck } }\n`)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.go('Places')
  await page.getByRole('checkbox', { name: 'All places' }).check()
  await ui.button('Validate on 4 places').click()
  for (const name of ['b1', 'b2'])
    await expect(ui.region('Runs').getByRole('row', { name })).toContainText(/PASS\s*SAFE/)
  await shoot(page, 'places')
  await page.keyboard.press('F9')
  await expect(ui.bench).toContainText('SAFE')
  await lab.close()
})

type Turn = { role: string; write(file: string, text: string): void; claim(): void }

test('the loop', async ({ rig, launch }) => {
  const agent = ({ role, write, claim }: Turn): void => {
    if (role === 'implement') {
      console.log('The supply needs up to three tries after a reset, so the driver now retries.')
      write('driver.py', 'RETRIES = 3\n')
    }
    if (role !== 'cleanup') claim()
  }
  await withAgent(rig, agent, 'gates: { test: grep 3 driver.py }\n')
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Loop')
  await ui.button('Start').click()
  await ui.button('Commit them and start').click()
  await page.getByRole('heading', { name: 'Loop: Waiting for you' }).waitFor()
  await shoot(page, 'loop')
})
