import type { Page } from '@playwright/test'
import { freePort, serveReceiver } from '../remote/support'
import { changeWatching } from '../../src/main/station/watching'
import { lacks } from '../support/needs'
import { inspect } from './support/axe'
import { expect } from './support/launch'
import { operate } from './support/operator'
import { SAFE_LIST, test } from './support/rig'

const fitsWidth = (page: Page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('html, main')].every((each) => each.scrollWidth <= each.clientWidth),
  )

test('a phone watches a run, presses Stop, and shows nothing as current without contact', async ({
  rig,
  launch,
  sharedBrowser,
}) => {
  test.skip(...lacks('chromium'))
  const { page, home } = await launch(rig.root)
  const { button, region, powerUp } = operate(page)
  await changeWatching(home, { port: await freePort() })
  await button('Another room').click()
  await button('Switch on').click()
  const address = await page.getByRole('textbox', { name: 'Address' }).inputValue()
  await button('Copy: Address').click()
  await expect(button('Copy: Address')).toHaveText('Copied')
  await button('Close').click()

  const context = await (await sharedBrowser()).newContext({ viewport: { width: 360, height: 740 }, hasTouch: true })
  const phone = await context.newPage()
  const seen = operate(phone)
  await phone.goto(address)
  await expect(seen.bench).toHaveText('IDLE')
  await powerUp()
  await expect(seen.region('Run')).toContainText('Step 4 of 5')
  await expect(seen.bench).toHaveText('LIVE')
  await expect(phone.getByRole('group', { name: 'Reading rail' })).toContainText(/3\.301 V.*Limit 3\.3 V ± 2 %/s)
  await expect(seen.alert('The run waits for the person at the bench.')).toBeVisible()
  await expect(phone.getByRole('button')).toHaveText(['Stop'])
  expect(await fitsWidth(phone)).toBe(true)
  await inspect(phone, 'The watching page')

  // A tunnel that has stalled takes requests, and answers none.
  await phone.route('**/call', () => {})
  await expect(seen.bench).toHaveText('NO CONTACT')
  await expect(phone.locator('body')).toContainText('The bench was LIVE then.')
  await expect(phone.locator('body')).not.toContainText(/PASS|SAFE|3\.301/)
  await phone.route('**/call', (route) => route.abort())
  await seen.button('Stop').tap()
  await expect(seen.alert(/Stop at .* did not get through/)).toBeVisible()
  await phone.unrouteAll({ behavior: 'ignoreErrors' })
  await expect(seen.bench).toHaveText('LIVE')
  expect(rig.supply.on).toBe(true)

  await seen.button('Stop').tap()
  await expect(seen.alert(/Stop at .* was done/)).toBeVisible()
  expect(rig.received.slice(-3)).toEqual(SAFE_LIST)
  await expect(seen.bench).toHaveText('SAFE')
  await expect(seen.alert('The last validation ended INCONCLUSIVE.')).toBeVisible()

  await button('Another room').click()
  await button('Make a new secret').click()
  await expect(seen.alert('The secret in this address is missing or out of date.')).toBeVisible()
  await expect(phone.locator('body')).not.toContainText(/PASS|SAFE/)
  await region('Watching address').getByRole('button', { name: 'Switch off' }).click()
  await expect(seen.alert('Benchgate cannot be reached.')).toBeVisible()
  await context.close()
})

test('the webhook is set, tested and removed in the console, and its failure shows', async ({ rig, launch }) => {
  const receiver = await serveReceiver()
  const { page } = await launch(rig.root)
  const { button, region, powerUp } = operate(page)
  await button('Another room').click()
  await region('Webhook').getByRole('textbox').fill(receiver.url)
  await button('Save').click()
  await button('Send a test').click()
  await expect(region('Webhook')).toContainText('The receiver took the test.')
  await button('Close').click()

  receiver.answer = (response) => response.writeHead(404).end()
  await powerUp()
  await button('Stop').click()
  await expect(page.getByText('Webhook failed')).toBeVisible()
  expect(receiver.messages.map(({ event }) => event)).toEqual(['test', 'run-ended'])
  await button('Another room').click()
  await expect(region('Webhook')).toContainText('The webhook missed a message. The receiver answered HTTP 404.')
  expect(await page.content()).not.toContain('s3cret')
  await inspect(page, 'From another room')
  await button('Remove').click()
  await expect(region('Webhook')).toContainText('Webhook: none')
  receiver.close()
})

test("at a phone's width, nothing in the console's strip overlaps @chromium", async ({ launch }) => {
  const { page } = await launch('demo')
  const { button, bench, approval } = operate(page)
  for (const width of [360, 390, 720, 900]) {
    await page.setViewportSize({ width, height: 740 })
    const parts = [bench, approval, button('Shutdown'), button('Stop'), page.locator('header .simulated')]
    const boxes = []
    for (const part of parts) boxes.push(await part.boundingBox())
    for (const [at, a] of boxes.entries()) {
      expect(a.x >= 0 && a.x + a.width <= width, `part ${at} at ${width} px`).toBe(true)
      const meets = (b) =>
        a.x + a.width > b.x + 1 && b.x + b.width > a.x + 1 && a.y + a.height > b.y && b.y + b.height > a.y
      expect(boxes.slice(at + 1).filter(meets), `part ${at} at ${width} px`).toEqual([])
    }
    expect(await fitsWidth(page), `${width} px`).toBe(true)
  }
})
