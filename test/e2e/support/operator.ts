import type { Page } from '@playwright/test'
import { expect } from './launch'

/** The console, as an operator sees and works it. */
export function operate(page: Page) {
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const region = (name: string | RegExp) => page.getByRole('region', { name, exact: true })
  const go = (name: string) => page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click()
  const approval = page.getByRole('group', { name: 'Approval' })
  const done = (step: string) => region(step).getByRole('button', { name: 'Done' }).click()

  async function approve() {
    await go('Review')
    await button(/^Approve [0-9a-f]{12}$/).click()
    await page.getByRole('textbox', { name: 'Your name' }).fill('Operator')
    await button('Continue').click()
    await expect(approval).toHaveText('Approval Approved')
  }

  async function start() {
    await go('Procedure')
    await button('Start validation').click()
  }

  /** Takes the rig's procedure through its two manual steps, after which the supply is switched on. */
  async function powerUp() {
    await approve()
    await start()
    await done('Step 1 of 5')
    await done('Step 2 of 5')
  }

  async function scan(serial: string) {
    await go('Lots')
    await expect(button('Test')).toBeEnabled()
    await page.getByRole('textbox', { name: 'Serial number' }).fill(serial)
    await button('Test').click()
  }

  return {
    button,
    region,
    go,
    done,
    approve,
    start,
    powerUp,
    scan,
    approval,
    bench: page.getByRole('status', { name: 'Bench' }),
    verdict: region('Result').getByRole('heading'),
    alert: (text: string | RegExp) => page.getByRole('alert').filter({ hasText: text }),
    requirement: (id: string) => region('Requirements').getByRole('row', { name: id }),
  }
}
