import { readFile, realpath } from 'node:fs/promises'
import path from 'node:path'

/**
 * Where a device node sits on the USB bus, such as `1-4.2:1.0`, and a mark of this plugging: the kernel numbers each
 * new device, and each boot. Null off Linux, and for what is not on USB.
 */
export async function usbPlaceOf(kind: string, node: string): Promise<{ position: string; plug: string } | null> {
  try {
    const device = await realpath(`/sys/class/${kind}/${path.basename(node)}/device`)
    const [, folder, position] = /^(.*)\/(\d+-[\d.]+:\d+\.\d+)(?:\/|$)/.exec(device) ?? []
    if (!position) return null
    const number = await readFile(`${folder}/devnum`, 'utf8')
    const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8')
    return { position, plug: `${boot.slice(0, 8)}-${number.trim()}` }
  } catch {
    return null
  }
}
