import { expect } from './support/launch'
import { operate } from './support/operator'
import { POWER_UP, SAFE_LIST, test } from './support/rig'

test('a candidate goes from refusal through approval and validation to VALIDATED', async ({ rig, launch }) => {
  const { page } = await launch(rig.root)
  const ui = operate(page)

  await ui.start()
  await expect(ui.alert('Refused by the gate')).toBeVisible()
  await ui.button('Go to Review').click()
  await expect(ui.region('Device psu').getByRole('row', { name: 'voltage' })).toHaveText(
    /write\s*VOLT \{value\}\s*0 V to 12 V/,
  )
  await ui.approve()
  expect(rig.received).toEqual([])

  await ui.button('Go to the procedure').click()
  await page.getByRole('textbox', { name: 'Unit serial number' }).fill('0012345')
  await ui.button('Start validation').click()
  await expect(ui.region('Step 1 of 5').getByRole('note')).toContainText('Reversed leads burst the capacitor.')
  await ui.done('Step 1 of 5')
  await ui.done('Step 2 of 5')

  await expect(page.getByRole('group', { name: 'Reading rail' })).toContainText(/3\.301\s*V\s*Limit 3\.3 V ± 2 %/)
  await expect(ui.bench).toContainText('LIVE')
  await page.getByRole('textbox', { name: '3.2 to 3.4 V' }).fill('3,3')
  await expect(ui.region('Step 4 of 5').getByRole('status')).toHaveText('Read as 3.3 V PASS')
  await ui.done('Step 4 of 5')
  await ui.done('Shutdown step 2 of 2')

  await expect(ui.verdict).toHaveText('PASS')
  await expect(ui.bench).toContainText('SAFE')
  await expect(page.getByRole('img', { name: 'Chart of efficiency against iout' })).toBeVisible()
  await expect(ui.region('Step 4 of 5')).toContainText(/3\.3\s*V/)
  const sweep = ['0.2', '0.6', '1'].flatMap((amps) => [`LOAD ${amps}`, 'IIN?', '*IDN?'])
  expect(rig.received).toEqual([...POWER_UP, ...sweep, 'LOAD 0', ...SAFE_LIST])

  await ui.button('Go to sign-off').click()
  await ui.button('Review and sign off').click()
  await expect(page.getByRole('table', { name: 'What is signed' })).toContainText('rail 3.301 V, limit 3.3 V ± 2 %')
  await expect(page.getByRole('article', { name: 'The report as it will stand' })).toContainText('VALIDATED')
  await ui.button('Sign off').click()
  await expect(page.getByRole('group', { name: 'Phase' })).toHaveText('Phase Validated')
  expect(await rig.read('STATE.md')).toMatch(/## Status\s+VALIDATED/)
  expect(await rig.read('records/RECORDS.md')).toContain('0012345')

  await ui.go('Ledger')
  await ui.button('Verify').click()
  await expect(ui.alert('The ledger and its evidence are intact.')).toBeVisible()

  await rig.write('driver.py', 'RETRIES = 2\n')
  await ui.go('Overview')
  await expect(ui.requirement('REQ-001')).toContainText(/UNTESTED\s*stale/)
  await expect(page.getByRole('group', { name: 'Phase' })).not.toHaveText('Phase Validated')
  await ui.requirement('REQ-001').getByRole('button', { name: 'Carry forward' }).click()
  await page.getByRole('textbox', { name: 'Why' }).fill('Retries do not affect the rail.')
  await ui.button('Sign and carry forward').click()
  await expect(ui.requirement('REQ-001')).toContainText(/PASS\s*carried forward/)
})

test('a failed limit ends safe, is rolled back and is recorded as FAIL', async ({ rig, launch }) => {
  rig.supply.rail = '3.52'
  const { page } = await launch(rig.root)
  const ui = operate(page)
  await ui.powerUp()

  await expect(ui.verdict).toHaveText('FAIL')
  await expect(ui.bench).toContainText('SAFE')
  await expect(page.getByRole('group', { name: 'Reading rail' })).toContainText(/FAIL\s*3\.52/)
  await expect(page.getByRole('list', { name: 'Shutdown steps' })).toContainText('Unplug the leads.')
  expect(rig.received.splice(0)).toEqual([...POWER_UP, ...SAFE_LIST])

  await ui.button('Walk through shutdown').click()
  await ui.done('Step 2 of 2')
  await expect(ui.region('Result')).toContainText(/The last validation stands as\s*FAIL/)
  expect(rig.received.splice(0)).toEqual(['*IDN?', 'LOAD 0', ...SAFE_LIST])

  await ui.button('Roll back').click()
  await ui.done('Shutdown step 2 of 2')
  await expect(ui.region('Result')).toContainText(/Rollback result\s*PASS/)
  await expect(ui.bench).toContainText('SAFE')
  expect(rig.received).toEqual(['*IDN?', 'VOLT 0', 'LOAD 0', ...SAFE_LIST])

  await ui.go('Overview')
  await expect(ui.requirement('REQ-001')).toContainText('FAIL')
  await expect(ui.button('Review and sign off')).toHaveCount(0)
  expect(await rig.read('STATE.md')).toMatch(/REQ-001.*\| FAIL \|/)
  expect(await rig.read('records/RECORDS.md')).toMatch(/Result: FAIL/)
})

test('the demo ends at "passed in simulation", with no requirement PASS @electron', async ({ launch }) => {
  const { page } = await launch('demo')
  const ui = operate(page)
  await expect(page.getByRole('banner')).toContainText('SIMULATED')
  await ui.approve()
  await ui.start()
  await ui.done('Step 1 of 5')
  await page.getByRole('textbox', { name: '20 to 60 °C' }).fill('35')
  await ui.done('Step 5 of 5')

  await expect(ui.verdict).toHaveText('PASS in simulation')
  await ui.button('See what remains').click()
  await expect(ui.region('Next').getByRole('heading')).toHaveText('Passed in simulation')
  await expect(ui.region('Requirements')).toContainText('0 of 4 PASS')
  await expect(ui.requirement('REQ-003')).toContainText(/UNTESTED\s*passed in simulation/)
})
