import { readdir, readFile, readlink, realpath, stat } from 'node:fs/promises'
import path from 'node:path'

/** Here the kernel keeps what each device said when it was plugged in. Reading it sends nothing. */
const USB_DEVICES = '/sys/bus/usb/devices'

const entriesOf = (folder: string): Promise<string[]> => readdir(folder).catch(() => [])

export async function hasUsbBus(): Promise<boolean> {
  return (await entriesOf(USB_DEVICES)).length > 0
}

export async function hasHidNodes(): Promise<boolean> {
  return (await entriesOf('/sys/class/hidraw')).length > 0
}

export function usbAttribute(socket: string, name: string): Promise<string | null> {
  return readFile(`${USB_DEVICES}/${socket}/${name}`, 'utf8').then(
    (text) => text.trim() || null,
    () => null,
  )
}

/** A mark of this plugging: the kernel numbers each new device, and each boot. */
export async function plugOf(socket: string): Promise<string> {
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8')
  return `${boot.slice(0, 8)}-${await usbAttribute(socket, 'devnum')}`
}

export function usbNode(bus: number, address: number): string {
  return `/dev/bus/usb/${[bus, address].map((number) => String(number).padStart(3, '0')).join('/')}`
}

interface UsbPlace {
  /** Such as `1-4.2:1.0`. */
  position: string
  interface: number
  plug: string
}

/** Where a device node sits on the USB bus. Null off Linux, and for what is not on USB. */
export async function usbPlaceOf(kind: string, node: string): Promise<UsbPlace | null> {
  const device = await realpath(`/sys/class/${kind}/${path.basename(node)}/device`).catch(() => '')
  const [, position, socket, number] = /^.*\/((\d+-[\d.]+):\d+\.(\d+))(?:\/|$)/.exec(device) ?? []
  return position && socket ? { position, interface: Number(number), plug: await plugOf(socket) } : null
}

/** The nodes of the USB device in a socket: its own, and those of the given classes. */
export async function nodesIn(socket: string, classes: string[]): Promise<string[]> {
  const folders = [`${USB_DEVICES}/${socket}`]
  for (const kind of classes) {
    for (const name of await entriesOf(`/sys/class/${kind}`)) {
      const folder = await realpath(`/sys/class/${kind}/${name}`).catch(() => '')
      if (folder.includes(`/${socket}/${socket}:`)) folders.push(folder)
    }
  }
  const events = await Promise.all(folders.map((folder) => readFile(`${folder}/uevent`, 'utf8').catch(() => '')))
  return events.flatMap((event) => /^DEVNAME=(.+)$/m.exec(event)?.slice(1) ?? []).map((name) => `/dev/${name}`)
}

/** The driver that has an interface. It is `usbfs` where a program has claimed it. */
export function driverOf(socket: string, configuration: number, number: number): Promise<string | null> {
  return readlink(`${USB_DEVICES}/${socket}:${configuration}.${number}/driver`).then(
    (link) => path.basename(link),
    () => null,
  )
}

/** Changes when a device comes or goes, and again when udev has learnt its name. */
export async function plugMark(): Promise<string> {
  const changed = (folder: string): Promise<number> =>
    stat(folder).then(
      ({ mtimeMs }) => mtimeMs,
      () => 0,
    )
  return (await Promise.all([changed('/dev'), changed('/run/udev/data'), entriesOf(USB_DEVICES)])).join()
}
