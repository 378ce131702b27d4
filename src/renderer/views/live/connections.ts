import type { ConnectionKind } from '../../../shared/model/live'

interface Field {
  /** Its key in bench.yaml. */
  key: string
  label: string
  example?: string
  required?: boolean
  /** Whether it takes a whole row. */
  wide?: boolean
}

const HOST: Field = { key: 'host', label: 'Host', example: '192.168.1.50', required: true }
const PORT: Field = { key: 'port', label: 'TCP port' }
const BAUD: Field = { key: 'baud', label: 'Baud', example: '9600' }
const ID: Field = { key: 'id', label: 'USB id', example: '1ab1:0e11' }
const UNIT: Field[] = [ID, { key: 'serialNumber', label: 'Serial number' }, { key: 'position', label: 'USB socket' }]

export const CONNECTIONS: Record<ConnectionKind, { label: string; fields: Field[] }> = {
  serial: {
    label: 'Serial port',
    fields: [{ key: 'path', label: 'Port', example: 'COM4' }, BAUD, ...UNIT],
  },
  usb: { label: 'USB or USBTMC', fields: UNIT },
  hid: { label: 'HID', fields: UNIT },
  tcp: { label: 'LAN: raw socket', fields: [HOST, { ...PORT, example: '5025' }] },
  vxi11: { label: 'LAN: VXI-11', fields: [HOST, { key: 'device', label: 'Device', example: 'inst0' }] },
  'modbus-tcp': { label: 'LAN: Modbus TCP', fields: [HOST, { ...PORT, example: '502' }] },
  rfc2217: { label: 'LAN: serial port server (RFC 2217)', fields: [HOST, { ...PORT, required: true }, BAUD] },
  visa: {
    label: 'VISA resource',
    fields: [{ key: 'resource', label: 'Resource', example: 'TCPIP::192.168.1.50::INSTR', required: true, wide: true }],
  },
  labgrid: {
    label: "labgrid: a resource of bench.yaml's place",
    fields: [
      { key: 'resource', label: 'Resource', example: 'psu', required: true },
      { ...BAUD, example: "the exporter's" },
    ],
  },
  simulator: { label: 'Simulator', fields: [] },
  external: { label: "External: only the project's code reaches it", fields: [] },
}
