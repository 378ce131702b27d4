import { rm } from 'node:fs/promises'
import path from 'node:path'
import { serveInstrument } from '../support/instrument'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { SAFE_LIST, test } from './support/rig'

test('a device is added, approved, driven by hand and held open for a program @chromium', async ({ rig, launch }) => {
  await rm(path.join(rig.root, 'bench.yaml'))
  await rig.write(
    'outputs/REPORT.md',
    '# Report\n\n## Validation\n\n1. Look it over.\n\n## Shutdown\n\n1. Unplug it.\n',
  )
  const { page } = await launch(rig.root)
  const ui = operate(page)
  const field = (name: string) => page.getByRole('textbox', { name, exact: true })
  const row = (name: string) => page.getByRole('row', { name, exact: true })

  await ui.go('Live')
  await ui.button('Add device').click()
  await field('Name').fill('psu')
  await field('Port').fill(rig.instrument.path)
  const profile = page.getByRole('combobox', { name: 'Profile' })
  await page.getByRole('searchbox', { name: 'Find by maker or model' }).fill('dp-832')
  await expect(profile).toHaveValue('rigol-dp800')
  await page.getByRole('searchbox', { name: 'Find by maker or model' }).clear()
  await profile.selectOption('./ps30.yaml')
  await field('Limit of voltage').fill('0 to 12 A')
  await ui.button('Add to bench.yaml').click()
  await expect(ui.alert('in V')).toBeVisible()
  await field('Limit of voltage').fill('0 to 12 V')
  await ui.button('Add to bench.yaml').click()
  await expect(ui.button('Read all')).toBeDisabled()
  expect(rig.received).toEqual([])

  await ui.button('Go to Review').click()
  for (const name of [/^write/, /^actuate/, /^raw/, /^leases/]) await page.getByRole('checkbox', { name }).check()
  await ui.approve()
  await ui.go('Live')
  await field('New voltage').fill('13')
  await expect(row('voltage')).toContainText('Outside the limit')
  await field('New voltage').press('Enter')
  await expect(ui.alert('13 V is outside the limit')).toBeVisible()
  await field('New voltage').fill('5000 mV')
  await expect(row('voltage')).toContainText('Read as 5 V')
  await field('New voltage').press('Enter')
  // Both presses fall in one task of the page, so the second always meets the first under way.
  await row('output').evaluate((cell) => [...cell.querySelectorAll('button')].reverse().forEach((each) => each.click()))
  await ui.button('Read all').click()
  await expect(row('rail')).toContainText(/3\.301\s*V\s*\d+ s ago/)
  await expect(row('input')).toContainText('0.005')
  await expect(ui.bench).toContainText('LIVE')

  const traffic = page.getByRole('log', { name: 'Traffic' })
  rig.supply.rail = '<b>3.3</b>\x1b[2J'
  await ui.button('Terminal').click()
  await field('Text to send').fill('RAIL?')
  await field('Text to send').press('Enter')
  await expect(traffic).toContainText('<b>3.3</b>\\x1B[2J\\n')
  await ui.button('Hex').click()
  await field('Bytes to send').fill('4F 55 54 50 3F 0A')
  await ui.button('Send').click()
  await expect(traffic).toContainText(/RX\s*31 0A/)
  await ui.button('Release').click()
  await expect(ui.bench).toContainText('SAFE')
  expect(rig.received).toEqual([
    ...['*IDN?', 'VOLT 5', 'OUTP OFF', '*IDN?', 'OUTP ON', 'OUTP?', '*IDN?', 'RAIL?', '*IDN?', 'IIN?', '*IDN?'],
    ...['RAIL?', 'OUTP?', 'OUTP OFF', '*IDN?', 'OUTP?', '*IDN?'],
  ])

  await ui.button('Hold open for my program').click()
  await ui.button('Hold open').click()
  await expect(page.getByRole('table', { name: 'Held for your program' })).toContainText(rig.instrument.path)
  rig.received.length = 0
  await ui.button('Release').click()
  await expect(ui.button(/^Recorded as E/)).toBeVisible()
  expect(rig.received).toEqual(['*IDN?', ...SAFE_LIST])
  await ui.button(/^Recorded as E/).click()
  await expect(page.getByRole('article').getByRole('heading')).toHaveText(/^E\d+ A lease of psu, held open/)
})

test('units appear as they are plugged in, with twins and faults, and one is added @chromium', async ({
  rig,
  launch,
}) => {
  const twin = (path: string, position: string) => ({
    ...{ key: path, transport: 'serial', path, label: `CH340 (${path})`, id: '1a86:7523', serialNumber: null },
    ...{ position, ambiguous: true, selector: { id: '1a86:7523', position } },
  })
  const faults = [{ code: 'device', message: 'USB devices cannot be listed.', next: 'Install libusb.' }]
  let units = []
  let plugIn: () => void

  // The listing is made up on its way to the page. All else is the real core's.
  const { page } = await launch(rig.root)
  await page.routeWebSocket(/socket/, (socket) =>
    socket.connectToServer().onMessage((text) => {
      const message = JSON.parse(String(text))
      const value = message.reply?.value
      if (value?.units) Object.assign(value, { units, faults })
      if (value?.panel) {
        plugIn = () => socket.send(JSON.stringify({ update: { topic: 'panel', value: { ...value.panel, plugs: 99 } } }))
      }
      socket.send(JSON.stringify(message))
    }),
  )
  await page.reload()
  const ui = operate(page)
  await ui.go('Live')
  await expect(ui.region('Plugged in')).toContainText('Install libusb.')

  units = [twin('COM3', '1-1'), twin('COM4', '1-2')]
  plugIn()
  const second = page.getByRole('group', { name: 'CH340 (COM4)' })
  await expect(second).toContainText('twin')
  await second.getByRole('button', { name: 'Add' }).click()
  await page.getByRole('textbox', { name: 'Name' }).fill('board')
  await page.getByRole('textbox', { name: 'Baud' }).fill('115200')
  await ui.button('Add to bench.yaml').click()
  await expect(ui.region('Device board')).toBeVisible()
  expect(await rig.read('bench.yaml')).toContain(
    '  board:\n    serial: { baud: 115200, id: 1a86:7523, position: 1-2 }\n',
  )
})

test('an instrument is identified, added and read, with no approval @chromium', async ({ rig, launch }) => {
  const received: string[] = []
  const replies = {
    '*IDN?': 'RIGOL TECHNOLOGIES,DP832,DP8C1,1',
    ':MEAS:VOLT? CH1': '4.998',
    ':MEAS:CURR? CH1': 'I=0.1',
  }
  const supply = serveInstrument((line) => (received.push(line), replies[line] ?? '0'))
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.go('Live')
  await ui.button('Add device').click()
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill('rigol')
  await page.getByRole('textbox', { name: 'Port', exact: true }).fill(supply.path)
  await ui.button('Identify…').click()
  await expect(page.getByRole('group', { name: 'What will be sent' })).toContainText('"*IDN?\\n"')
  expect(received).toEqual([])
  await page.getByRole('button', { name: 'Send', exact: true }).click()
  await expect(page.getByRole('combobox', { name: 'Profile' })).toHaveValue('rigol-dp800')
  expect(received).toEqual(['*IDN?'])
  await ui.button('Add to bench.yaml').click()
  await expect(ui.region('Device rigol')).toBeVisible()
  await ui.button('Check profile').click()
  await expect(ui.button('Send and check')).toBeVisible()
  await ui.button('Send and check').click()
  await expect(page.getByRole('row', { name: /^output_voltage/ })).toContainText('4.998 V')
  await expect(page.getByRole('row', { name: /^output_current/ })).toContainText('"reply" form')
  expect(received.filter((line) => !line.includes('?'))).toEqual([])
  supply.close()
})
