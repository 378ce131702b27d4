import { BenchError } from '../../shared/errors'
import type { Site, Station } from '../station/station'
import { claim } from '../system/claim'

/** Takes a device against every other workspace, and gives the function that lets it go. */
export async function holdDevice(station: Station, site: Site, address: string): Promise<() => Promise<void>> {
  // With a full disk there is no claim to be had, and the system's own lock on the port has to do.
  const taken = await claim(station.deviceClaim(address), site.root).catch(() => null)
  if (taken && 'holder' in taken) {
    throw new BenchError(
      'device',
      `${address} is in use by Benchgate, for ${taken.holder.label}.`,
      'Stop it there first.',
    )
  }
  return async () => taken?.release()
}
