import type { ConnectionKind } from '../../../shared/model/live'

interface Field {
  /** Its key in bench.yaml. */
  key: string
  label: string
  example?: string
  required?: boolean
}

const ID: Field = { key: 'id', label: 'USB id', example: '1ab1:0e11' }
const UNIT: Field[] = [ID, { key: 'serialNumber', label: 'Serial number' }, { key: 'position', label: 'USB socket' }]

export const CONNECTIONS: Record<ConnectionKind, { label: string; fields: Field[] }> = {
  serial: {
    label: 'Serial port',
    fields: [{ key: 'path', label: 'Port', example: 'COM4' }, { key: 'baud', label: 'Baud', example: '9600' }, ...UNIT],
  },
  usb: { label: 'USB or USBTMC', fields: UNIT },
  hid: { label: 'HID', fields: UNIT },
  tcp: {
    label: 'LAN (TCP)',
    fields: [
      { key: 'host', label: 'Host', example: '192.168.1.50', required: true },
      { key: 'port', label: 'TCP port', example: '5025' },
    ],
  },
  simulator: { label: 'Simulator', fields: [] },
  external: { label: "External: only the project's code reaches it", fields: [] },
}
