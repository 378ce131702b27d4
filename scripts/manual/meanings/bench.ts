import { PLUGGED_KEYS } from '../../../src/main/instruments/connection'
import { type Group, LIST_MEANINGS } from './group'

const device = (key: string): string => `devices.NAME.${key}`
const PLUGGED = Object.keys(PLUGGED_KEYS).map(device)

export const BENCH: Group[] = [
  {
    title: 'The file',
    under: [''],
    meanings: {
      version: 'Always `1`.',
      labgrid: 'The [labgrid](labgrid.md) place that this bench is at.',
      devices: 'Each device, under a name that you choose.',
      trips: 'Up to 32 [readings that must stay within a limit](bench.md#trips).',
      candidate: 'Which files an [approval](approvals.md#the-candidate) covers.',
    },
  },
  {
    title: 'A device',
    under: ['devices.NAME'],
    meanings: {
      description: 'Words for people.',
      profile:
        'The name of a [built-in profile](instruments.md), or the path of your own. Without one, the device can only be leased or used from the terminal.',
      params: "Values for the profile's placeholders, such as `{ channel: 2 }`.",
      limits: 'For each setting, the values that may be sent, such as `{ voltage: 0 V to 12 V }`.',
      safe: "Its [safe list](bench.md#safe-and-finish-lists), in place of the profile's.",
      finish: "The list that ends a normal run, in place of the profile's.",
      guardian: '`false` keeps the [guardian](endings.md#the-guardian) away from this device.',
      under_test:
        '`true` marks [the unit under test](lots.md#the-unit-under-test), which may be another board in each run.',
      calibration: 'Its [calibration certificate](calibration.md).',
      uncertainty:
        'For each reading, [how well it measures](calibration.md#uncertainty), such as `{ voltage: 0.05 % + 2 mV }`.',
      serial: 'Connection: a serial port.',
      usb: 'Connection: USBTMC, or plain USB endpoints.',
      hid: 'Connection: a HID device.',
      tcp: 'Connection: a raw socket, such as `192.168.1.20:5025`.',
      vxi11: 'Connection: VXI-11 on the LAN.',
      'modbus-tcp': 'Connection: Modbus TCP.',
      rfc2217: 'Connection: a serial port server, such as `rfc2217://ports.lab:4001`.',
      visa: 'Connection: a [VISA resource](connections.md#visa-resources), as your Python code has it.',
      labgrid: 'Connection: the name of a resource of the labgrid place.',
      simulator: 'In place of a connection: the name of a [simulator](simulators.md).',
      external:
        'In place of a connection: words about a device that only your own code reaches, under a [lease](programs.md#leases).',
      also: 'The same as `also` inside the connection.',
    },
  },
  {
    title: 'Which unit',
    under: [...['serial', 'usb', 'hid', 'also'].map(device), ...PLUGGED.map((kind) => `${kind}.also`)],
    meanings: {
      id: 'The USB vendor and product, such as `"1ab1:0e11"`. With only this, or nothing, you pick the unit when you approve.',
      serialNumber: 'The USB serial number.',
      position: 'The USB socket that it is plugged into.',
      path: 'The port, such as `COM4` or `/dev/ttyUSB0`.',
      interface: 'Which interface, if the device has several.',
    },
  },
  {
    title: 'Any connection',
    under: [...PLUGGED, device('labgrid')],
    meanings: {
      pace: 'The least time between writes, up to 10 s.',
      also: "Other identities of the device, such as its bootloader's USB id. A lease reaches them. Benchgate never opens them.",
    },
  },
  {
    title: 'A serial line',
    under: ['devices.NAME.serial', 'devices.NAME.rfc2217', 'devices.NAME.labgrid'],
    meanings: {
      baud: "The baud rate: 9600 unless given. On labgrid, the exporter's rate.",
      dataBits: '5 to 8. The default is 8.',
      parity: '`none`, `even` or `odd`.',
      stopBits: '1 or 2. The default is 1.',
      flow: 'Flow control: `none`, `rtscts` or `xonxoff`.',
      dtr: 'The level of DTR after the port opens: `on` (the default) or `off`.',
      rts: 'The level of RTS after the port opens: `on` (the default) or `off`.',
      charDelay: 'The least time between bytes, up to 100 ms.',
    },
  },
  {
    title: 'USB and HID',
    under: ['devices.NAME.usb', 'devices.NAME.hid'],
    meanings: {
      in: 'The endpoint to read, such as `0x81`, or `none`. The default is the first bulk one, or else the first interrupt one.',
      out: 'The endpoint to write, chosen in the same way.',
      alternate: "The interface's alternate setting.",
      usbtmc: "`on` or `off`. By default the interface's class decides.",
      commandDelay: 'USBTMC: a pause after each command, up to 1 s.',
      remote:
        'USBTMC: whether to send REN at the open, and give the front panel back at the close. The default is on if the instrument says that it can.',
      trustSize: 'USBTMC: `off` if long replies come cut short, often at 500 bytes.',
      usagePage: 'The usage page of the HID collection.',
      usage: 'The usage of the HID collection.',
    },
  },
  {
    title: 'On the LAN',
    under: [
      'devices.NAME.tcp',
      'devices.NAME.vxi11',
      'devices.NAME.modbus-tcp',
      'devices.NAME.rfc2217',
      'devices.NAME.visa',
    ],
    meanings: {
      host: 'A name or an address.',
      port: 'The default is 5025 for `tcp` (Rigol uses 5555) and 502 for `modbus-tcp`. `vxi11` asks the instrument on port 111. `rfc2217` has no default.',
      device: '`inst0` unless given, or a gateway\'s name for an instrument, such as `"gpib0,5"`.',
      resource: 'The VISA resource. Any key of the connection that it means may stand beside it.',
    },
  },
  {
    title: 'The labgrid place',
    under: ['labgrid', 'labgrid.coordinator'],
    meanings: {
      coordinator: 'The coordinator, as `host` or `host:port`.',
      host: "The coordinator's name or address.",
      port: "The coordinator's port: 20408 unless given.",
      place: 'One place, by its name. An alias does not work.',
      tags: 'Instead of `place`: any place that has these tags, such as `{ board: buck }`.',
    },
  },
  {
    title: 'A labgrid resource',
    under: ['devices.NAME.labgrid'],
    meanings: {
      resource: "The resource's name at the place.",
      over: 'How to speak to a NetworkService: `tcp`, `modbus-tcp` or `vxi11`. VXI-11 uses the port mapper and `inst0`.',
    },
  },
  {
    title: 'Calibration',
    under: ['devices.NAME.calibration'],
    meanings: {
      date: 'The day of the calibration, year first.',
      due: 'The last day on which it holds.',
      interval: 'Instead of `due`: how long it holds, such as `90 days`, `12 months` or `2 years`.',
      certificate: "The certificate's number.",
      serial:
        "The serial number on the certificate. If the instrument's identity lacks it, the run says that another unit answered.",
    },
  },
  {
    title: 'The unit under test',
    under: ['devices.NAME.under_test'],
    meanings: {
      serial_number: "The read operation that gives the board's serial number.",
    },
  },
  {
    title: 'A safe or finish list',
    under: ['devices.NAME.safe', 'devices.NAME.finish'],
    meanings: LIST_MEANINGS,
  },
  {
    title: 'A trip',
    under: ['trips'],
    meanings: {
      watch:
        'A reading, or a channel of a stream. `psu.output_current` is what flows; `psu.current` is only the setting.',
      expect: 'The limit that the reading must stay within. An overload breaks any limit.',
      every: 'How often it is read: 1 s unless given, and at least 10 ms. Of a stream, every frame is judged.',
      max_gap: "How long it may give no good reading. The default is the operation's `timeout` plus two periods.",
    },
  },
  {
    title: 'The candidate',
    under: ['candidate'],
    meanings: {
      include: 'Globs or folders to cover as well, such as files that git ignores.',
      exclude: 'Globs or folders to leave out, such as data that changes.',
    },
  },
]
