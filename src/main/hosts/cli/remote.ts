import { BenchError, describeFailure } from '../../../shared/errors'
import { tunnelCommand, type WatchingAddress, type WebhookStatus, webhookTrouble } from '../../../shared/model/remote'
import { testWebhook } from '../../app/notify/deliver'
import { openHome, siteOf } from '../../station/station'
import { changeWatching } from '../../station/watching'
import { webhookStatus, writeWebhook } from '../../station/webhook'
import { onProcessEnd } from '../process-end'
import { AddressKeeper } from '../watch/address'
import { Follower } from '../watch/follower'
import { type Context, EXIT, type ExitCode } from './context'

export interface WatchOptions {
  port?: string
  newSecret?: boolean
}

export type WebhookAction = 'show' | 'set' | 'test' | 'remove'

export function describeAddress({ url, port, login, failure }: WatchingAddress): string[] {
  const notServed = failure ? [`The watching address is not served from here yet. ${describeFailure(failure)}`] : []
  if (!url) return notServed
  return [
    `Watch, and press Stop, at ${url}`,
    `From another device, first open a tunnel: ${tunnelCommand(port, login)}`,
    ...notServed,
  ]
}

/** Serves the watching address alone, until it is told to end. */
export async function watch(context: Context, options: WatchOptions): Promise<ExitCode> {
  const { installation, terminal, resources } = context
  terminal.refuseAgent('The watching address')
  const home = await openHome()
  const site = await siteOf(home, context.folder)
  await changeWatching(home, { newSecret: options.newSecret, ...(options.port && { port: Number(options.port) }) })
  const ended = new Promise<'signal' | 'error'>((resolve) => onProcessEnd(async (cause) => resolve(cause)))
  const follower = new Follower({ home, site, resources })
  const address = new AddressKeeper(follower, { home, installation, always: true })
  await address.sync()
  const { url, failure } = address.view
  terminal.result({ url, failure }, [...describeAddress(address.view), 'Ctrl+C ends the watching, and nothing else.'])
  // While another process has the port, nothing else would keep this one waiting for it.
  const alive = setInterval(() => {}, 60_000)
  const cause = await ended
  clearInterval(alive)
  await address.close()
  await follower.stopped
  return cause === 'error' ? EXIT.notPassed : EXIT.good
}

function describeWebhook(status: WebhookStatus): string[] {
  const { receiver, deliveredAt, missed, failure } = status
  if (failure) return [describeFailure(failure)]
  if (!receiver) return ['No webhook is set. Set one with `benchgate webhook set`.']
  return [
    `The webhook goes to ${receiver}. ${deliveredAt ? `It last took a message at ${deliveredAt}.` : 'It has taken no message yet.'}`,
    ...missed.flatMap(({ at, text, reason }) => [`Missed at ${at}: ${reason}`, `  ${text}`]),
    ...(missed.length ? ['A good `benchgate webhook test` clears this list.'] : []),
  ]
}

export async function webhook({ terminal }: Context, action: WebhookAction): Promise<ExitCode> {
  terminal.refuseAgent('The webhook')
  const home = await openHome()
  if (action === 'set' || action === 'remove') terminal.requireOperator('Changing the webhook')
  if (action === 'set') {
    // It is asked for, since an argument would stay in the shell's history and show in the list of processes.
    const url = await terminal.ask("Paste the webhook's URL: ")
    if (!url) throw new BenchError('input', 'Nothing was changed.', 'Run it again, and paste the URL.')
    await writeWebhook(home, url)
    terminal.say('Saved. Try it with `benchgate webhook test`.')
  }
  if (action === 'remove') await writeWebhook(home, null)
  if (action === 'test') {
    await testWebhook(home)
    terminal.say('The receiver took the test message.')
  }
  const status = await webhookStatus(home)
  terminal.result(status, describeWebhook(status))
  return webhookTrouble(status) ? EXIT.notPassed : EXIT.good
}
