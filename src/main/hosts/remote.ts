import type { Bridge } from '../../shared/api'
import type { REMOTE_CALLS, RemoteState, WebhookStatus } from '../../shared/model/remote'
import type { Handlers } from '../app/core/dispatch'
import { testWebhook } from '../app/notify/deliver'
import { openHome, stationHome } from '../station/station'
import { changeWatching } from '../station/watching'
import { webhookStatus, writeWebhook } from '../station/webhook'
import type { Installation } from './host'
import { AddressKeeper } from './watch/address'

/** A console's part in the watching address and the webhook. */
export class Remote {
  readonly address: AddressKeeper
  private webhook: WebhookStatus = { receiver: null, deliveredAt: null, missed: [], failure: null }

  constructor(backend: Bridge, installation: Installation, changed: () => void) {
    const home = stationHome()
    let shown = JSON.stringify(null)
    const synced = async (): Promise<void> => {
      this.webhook = await webhookStatus(home)
      const before = shown
      shown = JSON.stringify(this.state)
      if (shown !== before) changed()
    }
    this.address = new AddressKeeper(backend, { home, installation, synced })
  }

  get state(): RemoteState {
    return { watching: this.address.view, webhook: this.webhook }
  }

  /** Does something in the station, and shows the outcome before it settles. */
  async change(job: (home: string) => Promise<unknown>): Promise<null> {
    await job(await openHome()).finally(this.address.sync)
    return null
  }
}

export const REMOTE_HANDLERS: Handlers<keyof typeof REMOTE_CALLS, { remote: Remote }> = {
  'watching.set': ({ remote }, change) => remote.change((home) => changeWatching(home, change)),
  'webhook.set': ({ remote }, { url }) => remote.change((home) => writeWebhook(home, url)),
  'webhook.test': ({ remote }) => remote.change((home) => testWebhook(home)),
}
