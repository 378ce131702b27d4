import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import type { Locator } from '@playwright/test'
import { serveInstrument } from '../support/instrument'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { SAFE_LIST, test } from './support/rig'

const LOGGER = 'version: 1\nprotocol: stream\nchannels: [{ name: load, unit: A }]\n'

/** The highest pixel in the first series' colour: how far across and down the canvas it lies, as shares. */
const peakOf = (lane: Locator) =>
  lane.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
    const { width, height } = canvas
    const { data } = canvas.getContext('2d').getImageData(0, 0, width, height)
    let at = 0
    while (at < data.length && !(data[at + 3] > 100 && data[at + 2] - data[at] > 60)) at += 4
    return { leftPx: (at / 4) % width, down: Math.floor(at / 4 / width) / height }
  })

test('one sample of 2 A among a million at 10 mA shows at every zoom @chromium', async ({ rig, launch }) => {
  const logger = serveInstrument((line) => {
    if (line === 'GO') logger.flood(`${'0.01\n'.repeat(612_345)}2\n${'0.01\n'.repeat(387_654)}`)
  })
  await rig.write('logger.yaml', `${LOGGER}timeout: 5 s\noperations:\n  go: { class: write, send: GO }\n`)
  await rig.edit(
    'bench.yaml',
    /$/,
    `  logger: { profile: ./logger.yaml, serial: { path: ${logger.path} }, safe: none }\n`,
  )
  const actions = '- { do: logger.go }\n- { capture: logger, frames: 1000000 }'
  await rig.write(
    'outputs/REPORT.md',
    `## Validation\n\nLog the load.\n\n\`\`\`bench\n${actions}\n\`\`\`\n\n## Shutdown\n\n1. Unplug it.\n`,
  )
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.approve()
  await ui.start()
  await expect(page.getByText('1,000,000 frames')).toBeVisible()
  logger.close()
  const lane = ui.region('load')
  const axis = page.locator('.axis')
  await lane.scrollIntoViewIfNeeded()

  for (let step = 0; step < 8; step++) {
    await expect(lane).toContainText('min 0.01 · max 2 ·')
    const { leftPx, down } = await peakOf(lane)
    expect(down).toBeLessThan(0.15)
    const [box, before] = [await lane.locator('canvas').boundingBox(), await axis.textContent()]
    await page.mouse.move(box.x + leftPx, box.y + box.height / 2)
    await page.mouse.wheel(0, -480)
    await expect(axis).not.toHaveText(before)
  }
  await page.getByRole('application').press('0')
  await expect(lane).toContainText('mean 0.010002')
})

test('a live limit trips the safe list, and a killed recording gets its record @chromium', async ({ rig, launch }) => {
  const { page, host } = await launch(rig.root)
  const ui = operate(page)
  const rail = page.getByRole('group', { name: 'psu.rail' })
  await ui.approve()
  await ui.go('Live')
  await ui.button('Watch').click()
  await ui.button('Start watching').click()
  await expect(rail).toContainText(/3\.301\s*V/)
  await page.getByRole('textbox', { name: 'New voltage' }).fill('5')
  await page.keyboard.press('Enter')
  await ui.button('on').click()
  await ui.button('Limit of rail: none').click()
  await page.getByRole('textbox', { name: 'Limit', exact: true }).fill('3.3 V ± 5 %')
  await page.getByRole('checkbox', { name: 'Trip the safe lists' }).check()
  await ui.button('Set limit').click()
  await ui.button('Record').click()
  await expect(ui.button('End recording')).toBeVisible()
  expect(rig.supply.on).toBe(true)

  rig.supply.rail = '4.2'
  await expect(ui.alert('TRIPPED: psu.rail read 4.2 V')).toBeVisible()
  await expect(page.getByText(/Saved as E\d+/)).toBeVisible()
  await expect(ui.bench).toContainText('SAFE')
  expect(rig.received.slice(-3)).toEqual(SAFE_LIST)
  await expect(rail).toContainText('STALE')
  await expect(ui.region('rail')).toContainText('Outside the limit')
  await page.setViewportSize({ width: 1366, height: 650 })
  const chartsPx = async () => (await ui.region('Monitor').boundingBox()).height
  const { y } = await ui.region('Device psu').boundingBox()
  expect(650 - y).toBeGreaterThan(240)
  const before = await chartsPx()
  await page.getByRole('separator', { name: 'Height of the charts' }).press('ArrowUp')
  await expect.poll(chartsPx).toBeLessThan(before)
  await page.setViewportSize({ width: 1366, height: 768 })
  await ui.button('Cursors').click()
  await page.getByRole('slider', { name: 'Cursor B' }).press('ArrowLeft')
  await expect(ui.region('rail')).toContainText('A 3.301')

  rig.supply.rail = '3.25'
  await ui.button('Watch psu again').click()
  await ui.button('Record').click()
  await expect(ui.button('End recording')).toBeVisible()
  const isOnDisk = (file: string) =>
    file.endsWith('psu.arrows') &&
    readFileSync(path.join(rig.root, file)).includes(Buffer.from(Float64Array.of(3.25).buffer))
  await expect.poll(() => readdirSync(rig.root, { recursive: true }).some(isOnDisk)).toBe(true)
  host.child.kill('SIGKILL')
  await host.exited
  await launch(rig.root)
  await expect
    .poll(() => rig.read(path.join('records', 'RECORDS.md')))
    .toMatch(/cut short[^]*psu\.rail \| V \| \d+ \| 3\.25 /)
})
