import type { Listing } from '../../../shared/model/gate'
import { coalesced } from '../../system/time'
import { listAll } from '.'
import { plugMark } from './linux-sysfs'
import { onUsbChange } from './usb-devices'

const POLL_MS = 300
/** A device's ports turn up some time after the device does. */
const SETTLE_MS = [300, 1500, 5000]

function onLinuxChange(changed: () => void): () => void {
  let last: string | null = null
  const look = coalesced(async () => {
    const mark = await plugMark()
    if (mark !== last) changed()
    last = mark
  })
  const timer = setInterval(() => void look(), POLL_MS).unref()
  void look()
  return () => clearInterval(timer)
}

function onOtherChange(changed: () => void): () => void {
  let timers: NodeJS.Timeout[] = []
  const listening = onUsbChange(() => {
    timers.forEach(clearTimeout)
    timers = SETTLE_MS.map((ms) => setTimeout(changed, ms).unref())
  }).catch(() => null)
  changed()
  return () => void listening.then((stop) => stop?.())
}

/** Gives the listing at once, and again whenever it differs. It lists only after the system has shown a change. */
export function watchUnits(changed: (listing: Listing) => void): () => void {
  let watching = true
  let last = ''
  const list = coalesced(async () => {
    if (!watching) return
    const listing = await listAll()
    const text = JSON.stringify(listing)
    if (watching && text !== last) changed(listing)
    last = text
  })
  const stop = (process.platform === 'linux' ? onLinuxChange : onOtherChange)(() => void list())
  return () => {
    watching = false
    stop()
  }
}
