import { fakeLabgrid } from '../support/labgrid/fake'
import { inspect } from './support/axe'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { supplyAtPlace } from './support/place'
import { test } from './support/rig'

const REPORT = `# Report

## Validation

1. Power the board, and wait for its rail (REQ-001).

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { set: psu.output, to: on }
   - { measure: psu.rail, expect: 3.3 V ± 2 %, within: 10 min }
   \`\`\`
`

test('places are listed with their holders, run at once, and stopped one by one or all together @chromium', async ({
  rig,
  launch,
}) => {
  const [b1, b2, b3, b4] = await Promise.all(['1', '2', '3', '4'].map(supplyAtPlace))
  const lab = await fakeLabgrid({
    b1: b1.place,
    b2: b2.place,
    b3: b3.place,
    b4: b4.place,
    rf1: { tags: { board: 'radio' } },
  })
  await lab.take('b4', 'desk/alex')
  await rig.write('outputs/REPORT.md', REPORT)
  await rig.edit('bench.yaml', /serial: .*/, 'labgrid: psu')
  await rig.edit(
    'bench.yaml',
    'devices:',
    `labgrid: { coordinator: "${lab.address}", tags: { board: buck } }\ndevices:`,
  )
  const { page } = await launch(rig.root)
  const ui = operate(page)
  const row = (region: string, place: string) => ui.region(region).getByRole('row', { name: place })
  await ui.approve()
  await ui.go('Places')
  await expect(row('Places', 'b4')).toContainText('Held by desk/alex')
  await page.getByRole('checkbox', { name: 'All places' }).check()
  await page.getByRole('textbox', { name: 'Serial number at b1' }).fill('SN-0041')
  await ui.button('Validate on 4 places').click()
  await expect.poll(() => [b1.on, b2.on, b3.on, b4.on]).toEqual([true, true, true, false])
  await expect(row('Runs', 'b4')).toContainText("Waiting in labgrid's queue")
  b1.rail = '3.3'
  await expect(row('Runs', 'b1')).toContainText(/SN-0041\s*PASS\s*SAFE/)
  await inspect(page, 'Places')

  b2.stuck = true
  await ui.button('Stop b2').click()
  await expect(ui.alert('Switch psu@b2 off by hand')).toBeVisible()
  expect(b3.on).toBe(true)
  await page.keyboard.press('F9')
  await expect(row('Runs', 'b4')).toContainText('Not run')
  await expect(row('Runs', 'b3')).toContainText(/INCONCLUSIVE\s*SAFE/)
  await expect(page.getByText('The place b2 is kept, because psu@b2 is UNCONFIRMED')).toBeVisible()
  await ui.button('I have made it safe').click()
  await expect(row('Places', 'b2')).toContainText('Free')
  expect([b3.on, ...['b1', 'b2', 'b3', 'b4'].map(lab.holderOf)]).toEqual([false, null, null, null, 'desk/alex'])
  await lab.close()
})

test('a place where nothing was judged shows no PASS, and a serial number is used once @chromium', async ({
  rig,
  launch,
}) => {
  const [b1, b2] = await Promise.all(['1', '2'].map(supplyAtPlace))
  const lab = await fakeLabgrid({ b1: b1.place, b2: b2.place })
  await rig.write('outputs/REPORT.md', REPORT.replace(/, expect.*min/, ''))
  await rig.edit('bench.yaml', /serial: .*/, 'labgrid: psu')
  await rig.edit('bench.yaml', /$/, `labgrid: { coordinator: "${lab.address}", tags: { board: buck } }\n`)
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.go('Places')
  await page.getByRole('checkbox', { name: 'All places' }).check()
  await ui.button('Validate on 2 places').click()
  await expect(ui.region('Runs').getByRole('row', { name: 'b1' })).toContainText(
    /INCONCLUSIVE\s*SAFE\s*Nothing was judged/,
  )

  const serial = page.getByRole('textbox', { name: 'Serial number at b2' })
  await page.getByRole('checkbox', { name: 'b1' }).uncheck()
  await serial.fill('SN-0042')
  await ui.button('Validate on 1 place').click()
  await expect(ui.region('Result')).toContainText(/Unit SN-0042.*Place b2/s)
  await ui.go('Places')
  await expect(serial).toHaveValue('')

  await rig.edit('bench.yaml', 'labgrid: psu', 'labgrid: psy')
  await expect(page.getByText(/psu: each of the places b1, b2 .*psy/)).toBeVisible()
  await lab.close()
})
