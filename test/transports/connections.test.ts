import { expect, test } from 'vitest'
import { describeConnection } from '../../src/main/instruments/connection'
import { listFault, openFault } from '../../src/main/instruments/transports/faults'
import { deviceOf } from './gate'

test.for([
  ['tcp: Scope.local:5555', 'TCP scope.local:5555'],
  ['tcp: 192.168.1.20', 'TCP 192.168.1.20:5025'],
  ['tcp: "[::1]:4000"', 'TCP [::1]:4000'],
  ['tcp: { host: meter, port: 23 }', 'TCP meter:23'],
  ['usb: { id: "1AB1:0E11", interface: 0, in: 0x81, out: none }', 'USB 1ab1:0e11, interface 0'],
  ['hid: { id: "04d9:a052", also: "2e8a:0003" }', 'HID 04d9:a052, also 2e8a:0003'],
  [
    'usb: {}\n    also: ["2e8a:0003", { id: "0483:df11", serialNumber: 007 }]',
    'USB device, also 2e8a:0003, also 0483:df11 007',
  ],
  ['serial: { path: COM4, dataBits: 7, parity: Even, dtr: low }', 'Serial COM4, 9600 baud, 7E1, DTR off'],
])('%s is shown as %s', ([written, shown]) => {
  expect(describeConnection(deviceOf(written).connection)).toBe(shown)
})

test.for([
  ['tcp: "meter:70000"', '65535'],
  ['tcp: "TCPIP::10.0.0.2::INSTR"', 'a name or an address'],
  ['tcp: "http://meter"', 'a name or an address'],
  ['serial: { parity: mark }', 'one of none, even, odd'],
  ['serial: { stopBits: 1.5 }', '1 or 2'],
  ['serial: { pace: 500 }', 'is not a time'],
  ['serial: { charDelay: 2 s }', 'at most 100 ms'],
  ['serial: { flow: rtscts, rts: on }', 'drives RTS itself'],
  ['usb: { in: first }', 'an endpoint'],
  ['hid: { baud: 9600 }', '"baud" is not a key'],
  ['hid: { also: [pico] }', 'vendor:product'],
  ['hid: { also: [{}] }', 'name a unit'],
])('%s is refused', ([written, cause]) => {
  expect(() => deviceOf(written)).toThrow(cause)
})

test.for([
  ['win32', 'serial', 'Opening COM4: Access denied', /in use by another program.*terminal/],
  ['win32', 'usb', 'claimInterface error: incompatible driver is installed', /WinUSB/],
  ['darwin', 'serial', 'Resource busy, cannot open', /in use.*lsof/],
  ['darwin', 'hid', 'not permitted', /Input Monitoring/],
])('on %s, a %s fault "%s" gives its fix', ([system, transport, cause, fix]) => {
  const { message, next } = openFault({ transport, path: '/dev/unit', id: null }, cause, system)
  expect(`${message} ${next}`).toMatch(fix)
})

test('a missing udev or libusb names its package', () => {
  expect(listFault('serial', 'spawn udevadm ENOENT', 'linux').next).toContain('install udev')
  expect(listFault('hid', 'libusb-1.0.so.0: cannot open shared object file', 'linux').next).toContain('libusb-1.0-0')
})
