import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { inspect } from './support/axe'
import { expect, test } from './support/launch'
import { operate } from './support/operator'

let root: string
test.beforeAll(async () => void (root = await mkdtemp(path.join(tmpdir(), 'benchgate-doser-'))))
test.afterAll(() => rm(root, { recursive: true, force: true, maxRetries: 5 }))

// In both hosts, since the window is denied the clipboard's permission.
test('a folder becomes a project in four questions @electron', async ({ launch }) => {
  await writeFile(path.join(root, 'README.md'), 'Mine')
  await writeFile(path.join(root, 'package.json'), '{ "scripts": { "test": "node test.js" } }')
  const { page } = await launch(root)
  const ui = operate(page)
  const answer = async (question: RegExp, text: string) => {
    await page.getByRole('textbox', { name: question }).fill(text)
    await page.keyboard.press('Control+Enter')
  }
  await ui.button('Set it up').click()
  const objective = page.getByRole('textbox', { name: /achieve next/ })
  await objective.fill('Kept: ')
  await ui.button('Back').click()
  await ui.button('Copy the loop prompt').click()
  await page.keyboard.press('Escape')
  await ui.button('Set it up').click()
  await objective.press('End')
  await objective.press('ControlOrMeta+V')
  await expect(objective).toHaveValue(/^Kept: Take this Benchgate project/)

  await answer(/achieve next/, 'Dose <b>water</b> with a pump')
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'pump.pdf', mimeType: 'application/pdf', buffer: Buffer.from('manual') })
  await answer(/on the bench/, 'A peristaltic pump on COM4')
  await answer(/see or measure/, '10 mL ± 2 %\nStops within 1 s')
  await ui.button('Leave it unknown').click()
  await expect(ui.region('Facts')).toContainText('Objective: Dose <b>water</b> with a pump')
  await expect(ui.region('Assumptions')).toContainText('npm test')
  await expect(ui.region('Unknowns')).toContainText('safe limits')
  await expect(page.getByText('Kept as they are: README.md')).toBeVisible()
  await page.getByRole('combobox', { name: 'Pattern' }).selectOption('continuous')
  await expect(page.getByRole('dialog')).toContainText('Each change gets a branch')
  await inspect(page, 'The summary')
  await ui.button('Set up').click()
  await expect(page.getByRole('dialog')).toContainText('Git does not track README.md, package.json')
  await ui.button('Done').click()

  await ui.go('Overview')
  await expect(page.getByRole('row', { name: 'REQ-002' })).toContainText('Stops within 1 s')
  await expect(ui.button('Set it up')).toBeHidden()
  expect(await readFile(path.join(root, 'references', 'pump.pdf'), 'utf8')).toBe('manual')
  expect(await readFile(path.join(root, 'loop.yaml'), 'utf8')).toContain('pattern: continuous')
})
