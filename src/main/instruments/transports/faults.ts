import { BenchError, toFailure } from '../../../shared/errors'
import type { ListedConnection } from '../connection'
import type { Route } from './link'

type Transport = ListedConnection['kind']
export type Target = { transport: Transport; path: string; id: string | null }

export const causeOf = (error: unknown): string => toFailure(error).message.trim().replace(/\.$/, '')

const NAMES = { serial: 'Serial ports', usb: 'USB devices', hid: 'HID devices' }

export function listFault(transport: Transport, cause: string, system: string = process.platform): BenchError {
  const fault = (why: string, next: string): BenchError =>
    new BenchError('device', `${NAMES[transport]} cannot be listed: ${why}.`, next)
  if (/udevadm/.test(cause)) return fault('udev is missing or failed', 'Install it: sudo apt-get install udev.')
  const library = /lib(?:usb|udev)/.exec(cause)?.[0]
  if (library && system === 'linux') {
    return fault(`${library} is missing`, 'Install it: sudo apt-get install libusb-1.0-0 libudev1.')
  }
  return fault(cause, system === 'win32' ? 'Check the drivers in Device Manager.' : 'Install Benchgate again.')
}

function udevRule({ transport, id }: Target): string {
  const [vendor, product] = id?.split(':') ?? ['VVVV', 'PPPP']
  const subsystem = transport === 'hid' ? 'hidraw' : 'usb'
  const rule = `SUBSYSTEM=="${subsystem}", ATTRS{idVendor}=="${vendor}", ATTRS{idProduct}=="${product}", GROUP="plugdev", MODE="0660", TAG+="uaccess"`
  return `Put this line in /etc/udev/rules.d/70-benchgate.rules, then replug it: ${rule}`
}

function permissionFix(target: Target, system: string): string {
  if (system === 'linux') {
    return target.transport === 'serial'
      ? 'Add yourself to the group that owns it (sudo usermod -aG dialout $USER; uucp on Arch), then log in again.'
      : udevRule(target)
  }
  if (system === 'win32') return 'Windows keeps keyboards and mice to itself: name another interface or usagePage.'
  return target.transport === 'hid'
    ? 'Allow Benchgate under System Settings, Privacy & Security, Input Monitoring.'
    : 'Allow the accessory under System Settings, Privacy & Security, and close any program that uses it.'
}

function busyFix({ path }: Target, system: string): string {
  if (system === 'win32')
    return "Close that program (a terminal, an IDE's monitor or the maker's tool), then try again."
  const finder = path.startsWith('/dev/') ? ` (${system === 'linux' ? 'fuser -v' : 'lsof'} ${path} names it)` : ''
  return `Close that program${finder}, then try again.`
}

/** Why a unit would not open, and what to do about it on this system. */
export function openFault(target: Target, cause: string, system: string = process.platform): BenchError {
  const { transport, path } = target
  const denied = /permission denied|access (?:is )?denied|not permitted|EACCES|privilege/i.test(cause)
  // Windows says that access is denied when another program has a port or a WinUSB device.
  const busy = /cannot lock|busy|exclusive|another process/i.test(cause)
  if (busy || (denied && system === 'win32' && transport !== 'hid')) {
    return new BenchError('device', `${path} is in use by another program.`, busyFix(target, system))
  }
  if (denied) return new BenchError('device', `You may not open ${path}.`, permissionFix(target, system))
  const next =
    system === 'win32' && transport === 'usb'
      ? "It needs the WinUSB driver, which Zadig installs. To keep the maker's driver, make it an external device."
      : 'Check its cable, and its connection in bench.yaml.'
  return new BenchError('device', `${path} cannot be opened: ${cause}.`, next)
}

const ROUTES: Record<Route['kind'], [what: string, connection: Transport]> = {
  report: ['A HID report', 'hid'],
  feature: ['A feature report', 'hid'],
  control: ['A control transfer', 'usb'],
  lines: ['Setting DTR or RTS', 'serial'],
}

export function noSuchRoute({ kind }: Route): BenchError {
  const [what, connection] = ROUTES[kind]
  return new BenchError('input', `${what} needs a ${connection} connection.`, 'Check the profile against bench.yaml.')
}
