import { toFailure } from '../../../shared/errors'
import { webhookTrouble } from '../../../shared/model/remote'
import { stationHome } from '../../station/station'
import { readWatching } from '../../station/watching'
import { webhookStatus } from '../../station/webhook'
import { type Check, good, warning } from './doctor-finding'

/** It sends nothing, and shows no secret. */
export const checkWebhook: Check = async () => {
  const status = await webhookStatus(stationHome())
  const { receiver, deliveredAt, failure } = status
  const trouble = webhookTrouble(status)
  if (trouble) return warning(trouble, failure ? 'benchgate webhook set' : 'benchgate webhook test')
  if (!receiver) return good('None is set. `benchgate webhook set` sets one.')
  return good(
    `${receiver}, which ${deliveredAt ? `last took a message at ${deliveredAt}` : 'has taken no message yet'}`,
  )
}

export const checkWatching: Check = () =>
  readWatching(stationHome()).then(
    (stored) =>
      good(stored?.on ? `The watching address is on, at port ${stored.port}.` : 'The watching address is off.'),
    (error: unknown) => warning(toFailure(error).message, 'benchgate watch --new-secret'),
  )
