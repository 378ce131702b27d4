import type { usb } from 'usb'
import { hex4, type Sighting } from '../units'
import { hasUsbBus, plugOf, usbAttribute, usbNode } from './linux-sysfs'

export type UsbDevice = NonNullable<Awaited<ReturnType<typeof usb.findDeviceByIds>>>

const HUB_CLASS = 9
const LINUX = process.platform === 'linux'

export async function usbDevices(): Promise<UsbDevice[]> {
  if (LINUX && !(await hasUsbBus())) return []
  const { usb } = await import('usb')
  return ((await usb.getDevices()) as UsbDevice[]).filter(({ deviceClass }) => deviceClass !== HUB_CLASS)
}

export const positionOf = ({ bus, ports }: UsbDevice): string => `${LINUX ? Number(bus) : bus}-${ports.join('.')}`

export const pathOf = (device: UsbDevice): string =>
  LINUX ? usbNode(Number(device.bus), device.address) : `USB ${positionOf(device)} #${device.address}`

/** The library opens a device to ask for a string that the system does not hold, so Linux's own copy is read. */
async function stringOf(device: UsbDevice, name: 'product' | 'serial'): Promise<string | null> {
  if (LINUX) return usbAttribute(positionOf(device), name)
  try {
    return (name === 'serial' ? device.serialNumber : device.productName) || null
  } catch {
    return null
  }
}

export async function listUsb(): Promise<Sighting[]> {
  return Promise.all(
    (await usbDevices()).map(async (device) => ({
      transport: 'usb',
      path: pathOf(device),
      label: (await stringOf(device, 'product')) ?? 'USB device',
      id: `${hex4(device.vendorId)}:${hex4(device.productId)}`,
      serialNumber: await stringOf(device, 'serial'),
      position: positionOf(device),
      plug: LINUX ? await plugOf(positionOf(device)) : String(device.address),
    })),
  )
}

/** Calls back when the system says that a USB device came or went. Gives the function that ends it. */
export async function onUsbChange(changed: () => void): Promise<() => void> {
  const { usb } = await import('usb')
  // With no bus this rejects, where adding a listener would end the process.
  await usb.getDevices()
  const listener = (): void => changed()
  usb.addEventListener('connect', listener)
  usb.addEventListener('disconnect', listener)
  return () => {
    usb.removeEventListener('connect', listener)
    usb.removeEventListener('disconnect', listener)
  }
}
