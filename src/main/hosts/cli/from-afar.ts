import type { Bridge } from '../../../shared/api'
import { webhookTrouble } from '../../../shared/model/remote'
import { stationHome } from '../../station/station'
import { webhookStatus } from '../../station/webhook'
import type { Installation } from '../host'
import { AddressKeeper } from '../watch/address'
import type { Terminal } from './terminal'

/** Work that a command begins is watched as the console's is, and whoever begins it hears of a webhook that fails. */
export async function showFromAfar(
  workspace: Bridge,
  { installation, terminal }: { installation: Installation; terminal: Terminal },
): Promise<AddressKeeper> {
  const home = stationHome()
  const trouble = webhookTrouble(await webhookStatus(home))
  if (trouble) terminal.say(`${trouble} See \`benchgate webhook\`.`)
  const address = new AddressKeeper(workspace, { home, installation })
  await address.sync()
  return address
}
