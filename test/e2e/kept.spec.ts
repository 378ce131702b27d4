// What outlasts a visit to another view or a closed dialog, and what must not outlast its workspace.
import { expect } from './support/launch'
import { operate } from './support/operator'
import { test } from './support/rig'

test('a serial number, a reading and a note are kept over a look at another view @chromium', async ({
  rig,
  launch,
}) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  const field = (name: string) => page.getByRole('textbox', { name })
  await ui.go('Procedure')
  await field('Unit serial number').fill('SN-7')
  await ui.powerUp()
  await expect(page.getByText('Unit SN-7')).toBeVisible()

  await field('3.2 to 3.4 V').fill('3.31')
  await page.getByText('Add a note or photo').click()
  await field('Note').fill('The probe slipped once.')
  await page
    .getByLabel('Photos')
    .setInputFiles({ name: 'tp.png', mimeType: 'image/png', buffer: await page.screenshot() })
  await ui.go('Live')
  await ui.go('Procedure')
  await expect(field('3.2 to 3.4 V')).toHaveValue('3.31')
  await expect(field('Note')).toHaveValue('The probe slipped once.')
  await ui.done('Step 4 of 5')
  await ui.done('Shutdown step 2 of 2')
  await expect(ui.region('Step 4 of 5')).toContainText(/3\.31.*The probe slipped once.*\.png/s)
  await expect(page.getByText('The probe slipped once.')).toHaveCount(1)

  await ui.button('Back to the procedures').click()
  await expect(field('Unit serial number')).toHaveValue('')
})

test("a unit that could not be tested does not get the last one's PASS @chromium", async ({ rig, launch }) => {
  await rig.write(
    'outputs/REPORT.md',
    '## Validation\n\n1. Read it.\n\n   ```bench\n   - { measure: psu.rail, expect: 3.3 V ± 2 % }\n   ```\n',
  )
  const { page } = await launch(rig.root)
  const ui = operate(page)
  const result = page.getByRole('status', { name: 'Unit result' })
  await ui.approve()
  await ui.scan('U1')
  await expect(result).toContainText(/U1\s*PASS/)
  await ui.go('Review')
  await ui.button('Revoke').click()
  await ui.scan('U2')
  await expect(result).toHaveText('Not tested')
  await ui.button('Go to Review').click()
  await ui.go('Lots')
  await expect(result).toHaveText('Not tested')
})

test('what was found on one bench is kept for it, and never recorded for another @chromium', async ({
  rig,
  launch,
}) => {
  await rig.edit('STATE.md', 'action:** none', 'action:** Heating the oven')
  const { page } = await launch(rig.root)
  const ui = operate(page)
  const found = page.getByRole('textbox', { name: 'What did you find?' })
  await ui.button('Reconcile').click()
  await found.fill('The oven is cold.')
  await page.keyboard.press('Escape')
  await ui.button('Reconcile').click()
  await expect(found).toHaveValue('The oven is cold.')

  await page.getByRole('radio', { name: 'Yes, I have checked' }).check()
  await ui.button('Record what I found').click()
  await page.getByRole('textbox', { name: 'Your name' }).waitFor()
  await ui.button(/^Workspace:/).click()
  await ui.button('Try the demo').click()
  await expect(page.getByText('SIMULATED', { exact: true })).toBeVisible()
  await expect(page.getByRole('dialog')).toHaveCount(0)
})

test('a view that cannot be drawn says so, and the strip stays true @chromium', async ({ rig, launch }) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await page.routeWebSocket(/socket/, (socket) => {
    socket.connectToServer().onMessage((text) => {
      const message = JSON.parse(String(text))
      if (message.reply?.value?.[0]?.seq !== undefined) message.reply.value = [{ seq: 1, hash: null }]
      socket.send(JSON.stringify(message))
    })
  })
  await page.reload()
  await ui.powerUp()
  await expect(ui.bench).toContainText('LIVE')
  await ui.go('Ledger')
  await expect(ui.alert('could not be shown')).toBeVisible()
  await page.keyboard.press('F9')
  await expect(ui.bench).toContainText('SAFE')
  await ui.go('Procedure')
  await expect(ui.verdict).toHaveText('INCONCLUSIVE')
})
