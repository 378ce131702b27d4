// Other people's drivers, and what each must get done through the gate. docs/tried.md lists them from here.

export interface Driver {
  profile: string
  /** More keys of the device in bench.yaml. */
  device?: string
  /** A class under `pymeasure.instruments`, and Python that uses it as `dev`. Each value but None is kept. */
  pymeasure?: { name: string; code: string[] }
  /** A driver of sigrok-cli, and the arguments of each call. The last number that a `--get` prints is kept. */
  sigrok?: { name: string; calls: string[] }
  /** What the instrument answers where its simulator says nothing, or says it in another form. */
  replies?: Record<string, string>
  /** Every line that is no query, in order, with the safe list's. */
  received: string[]
  /** What the driver gave back. Numbers are compared to within 2 %. */
  results: (string | number | boolean)[]
}

const LIMITS = 'limits: { voltage: 0 to 6 V, current: 0 to 1 A }'
const ON_CHANNEL_2 = `params: { channel: 2 }, ${LIMITS}`
const LEVELS = 'limits: { amplitude: 0 to 3 V, offset: 0 to 1 V }'

/** What PyMeasure's drivers of supplies have in common. */
const powered = (it: string): string[] => [
  `${it}.voltage_setpoint = 5`,
  `${it}.current_limit = 0.5`,
  `${it}.output_enabled = True`,
  `${it}.voltage_setpoint`,
  `${it}.output_enabled`,
  `settled(lambda: ${it}.voltage)`,
]
const POWERED = [5, true, 5]

const pps = (group: string, limit = ['current_limit=0.5']): Driver['sigrok'] => ({
  name: 'scpi-pps',
  calls: [
    ...['voltage_target=5', ...limit, 'enabled=on'].map((setting) => `-g ${group} --config ${setting} --set`),
    `-g ${group} --get voltage`,
  ],
})

const sourced = (it: string, on: string): string[] => [
  `${it}.apply_voltage(compliance_current=0.1)`,
  `${it}.source_voltage = 5`,
  on,
  `${it}.source_voltage`,
  `settled(lambda: ${it}.voltage)`,
]

const waveform = (it: string, shape: string): string[] => [
  `${it}.shape = '${shape}'`,
  `${it}.frequency = 2000`,
  `${it}.amplitude = 2`,
  `${it}.offset = 0.5`,
  `${it}.output = True`,
  `${it}.amplitude`,
  `${it}.output`,
]

const at = (selection: string, ...lines: string[]): string[] => lines.map((line) => `${selection};:${line}`)
const NO_ERROR = '0.00000e+00\tQueue Is Empty\t0.00000e+00\t1.00000e+00'

/** The replies to queries with each number from `from` to `to` in place of a `#`. */
const forEachOf = (from: number, to: number, replies: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: to - from + 1 }, (_, at) =>
      Object.entries(replies).map(([query, reply]) => [query.replace('#', String(from + at)), reply]),
    ).flat(),
  )

/** sigrok asks a scope for all its settings at each call. */
const RIGOL_SETTINGS = {
  ...forEachOf(2, 4, {
    'CHAN#:DISP?': '0',
    'CHAN#:PROB?': '10',
    'CHAN#:SCAL?': '1',
    'CHAN#:OFFS?': '0',
    'CHAN#:COUP?': 'DC',
  }),
  ...forEachOf(0, 15, { 'LA:DISP? D#': '0' }),
  'LA:STAT?': '0',
  'TRIG:EDGE:SOUR?': 'CHAN1',
}
const SET_SCALE = '-g CH1 --config vdiv=500mV --set'

const SCOPES: Driver[] = [
  ...['rigol-ds1000z', 'rigol-ds2000a', 'rigol-mso5000'].map((profile) => ({
    profile,
    sigrok: { name: 'rigol-ds', calls: [SET_SCALE, '--config timebase=1ms --set'] },
    replies: RIGOL_SETTINGS,
    received: [':CHAN1:SCAL 0.5', ':TIM:SCAL 0.001'],
    results: [],
  })),
  {
    profile: 'rs-rtb2000',
    sigrok: { name: 'hameg-hmo', calls: [SET_SCALE] },
    replies: {
      ...forEachOf(2, 4, { 'CHAN#:STAT?': '0', 'CHAN#:SCAL?': '1', 'CHAN#:COUP?': 'DCL' }),
      ...forEachOf(1, 4, { 'CHAN#:POS?': '0', 'PROB#:SET:ATT:UNIT?': 'V' }),
      ...forEachOf(0, 15, { 'LOG#:STAT?': '0', 'DIG#:TECH?': 'TTL' }),
      'TIM:DIV?': '12',
      'TRIG:A:SOUR?': 'CH1',
      'TRIG:A:PATT:SOUR?': `"${'X'.repeat(20)}"`,
      'ACQ:HRES?': 'OFF',
      'ACQ:PEAK?': 'OFF',
      'ACQ:SRAT?': '5e6',
    },
    received: ['CHAN1:SCAL 0.5'],
    results: [],
  },
  {
    profile: 'keysight-infiniivision',
    pymeasure: {
      name: 'keysight.KeysightDSOX1102G',
      code: [
        'dev.ch1.scale = 0.5',
        'dev.ch1.offset = 1.5',
        'dev.timebase_scale = 0.001',
        'dev.single()',
        'dev.ch1.offset',
        'float(dev.waveform_data[1])',
      ],
    },
    replies: { ':WAV:DATA?': '#800000015 1.0e+0, 3.3e+0' },
    received: [':CHAN1:SCAL 0.5', ':CHAN1:OFFS 1.5', ':TIM:SCAL 0.001', ':SING', 'WAVEFORM:FORMAT ASC'],
    results: [1.5, 3.3],
  },
  {
    profile: 'siglent-sds1000x-e',
    sigrok: { name: 'siglent-sds', calls: [SET_SCALE] },
    replies: {
      ...forEachOf(2, 4, { 'C#:TRA?': 'OFF', 'C#:ATTN?': '10', 'C#:VDIV?': '1', 'C#:OFST?': '0', 'C#:CPL?': 'D1M' }),
      'DI:SW?': 'OFF',
      'TRSE?': 'EDGE,SR,C1,HT,OFF',
    },
    // The profile's own on_open, and then the driver's.
    received: ['CHDR OFF', 'CHDR OFF', 'C1:VDIV 0.5'],
    results: [],
  },
]

export const DRIVERS: Driver[] = [
  ...SCOPES,
  {
    profile: 'keysight-e36300',
    device: ON_CHANNEL_2,
    pymeasure: { name: 'keysight.KeysightE36312A', code: powered('dev.ch_2') },
    received: ['VOLT 5,(@2)', 'CURR 0.5,(@2)', 'OUTP ON,(@2)', 'OUTP OFF,(@2)'],
    results: POWERED,
  },
  {
    profile: 'keysight-e3631a',
    device: ON_CHANNEL_2,
    pymeasure: {
      name: 'keysight.KeysightE3631A',
      code: powered('dev.ch_2').map((line) => line.replace('ch_2.output', 'output')),
    },
    received: [
      'SYST:REM',
      'SYST:REM',
      ...at('INST:NSEL 2', 'VOLT 5', 'CURR 0.5'),
      'OUTP ON',
      'SYST:REM',
      'OUTP OFF',
      'SYST:LOC',
    ],
    results: POWERED,
  },
  {
    profile: 'keithley-2230',
    device: ON_CHANNEL_2,
    pymeasure: { name: 'keithley.Keithley2200', code: powered('dev.ch_2') },
    received: [
      'SYST:REM',
      ...at('INST:NSEL 2', 'VOLT 5', 'CURR 0.5', 'CHAN:OUTP ON'),
      'SYST:REM',
      'INST:NSEL 2;:CHAN:OUTP OFF',
      'SYST:LOC',
    ],
    results: POWERED,
  },
  {
    profile: 'keithley-2260b',
    device: LIMITS,
    pymeasure: { name: 'keithley.Keithley2260B', code: ['dev.applied = (3, 0.2)', ...powered('dev')] },
    received: [':SOUR:VOLT 3', ':SOUR:CURR 0.2', ':SOUR:VOLT 5', ':SOUR:CURR 0.5', ':OUTP ON', ':OUTP OFF'],
    results: POWERED,
  },
  {
    profile: 'aimtti-pl',
    device: ON_CHANNEL_2,
    pymeasure: { name: 'aimtti.aimttiPL.PL303QMDP', code: powered('dev.ch_2') },
    received: ['V2 5', 'I2 0.5', 'OP2 1', 'OP2 0'],
    results: POWERED,
  },
  {
    profile: 'rs-hmp',
    device: ON_CHANNEL_2,
    pymeasure: {
      name: 'rohdeschwarz.hmp.HMP4040',
      code: [
        'dev.selected_channel = 2',
        'dev.voltage_and_current = (5, 0.5)',
        'dev.selected_channel_active = True',
        'dev.measured_voltage',
        'dev.output_enabled = True',
        'dev.measured_voltage',
      ],
    },
    received: [
      ...at('INST:NSEL 2', 'VOLT 5', 'CURR 0.5', 'OUTP:SEL ON'),
      'OUTP:GEN ON',
      ...at('INST:NSEL 2', 'OUTP OFF', 'OUTP:SEL OFF'),
      'OUTP:GEN OFF',
    ],
    results: [0, 5],
  },
  ...['siglent-spd1000x', 'siglent-spd'].map((profile) => ({
    profile,
    device: LIMITS,
    pymeasure: {
      name: 'siglenttechnologies.SPD1305X',
      code: [...powered('dev.ch_1').slice(0, 2), 'dev.ch_1.enable_output()', 'settled(lambda: dev.ch_1.voltage)'],
    },
    received: ['CH1:VOLT 5', 'CH1:CURR 0.5', 'OUTP CH1,ON', 'OUTP CH1,OFF'],
    results: [5],
  })),
  {
    profile: 'rigol-dp700',
    device: LIMITS,
    sigrok: pps('1'),
    received: [':SOUR:VOLT 5', ':SOUR:CURR 0.5', ':OUTP ON', ':OUTP OFF'],
    results: [5],
  },
  {
    profile: 'rigol-dp800',
    device: ON_CHANNEL_2,
    sigrok: pps('2'),
    received: [':SOUR2:VOLT 5', ':SOUR2:CURR 0.5', ':OUTP CH2,ON', ':OUTP CH2,OFF'],
    results: [5],
  },
  {
    profile: 'keysight-663xb',
    device: LIMITS,
    sigrok: pps('1'),
    received: ['VOLT 5', 'CURR 0.5', 'OUTP ON', 'OUTP OFF'],
    results: [5],
  },
  // This driver has no way to set the current limit.
  {
    profile: 'keysight-n5700',
    device: LIMITS,
    sigrok: pps('1', []),
    received: ['VOLT 5', 'OUTP ON', 'OUTP OFF'],
    results: [5],
  },
  {
    profile: 'rs-hmc804x',
    device: ON_CHANNEL_2,
    sigrok: pps('2'),
    received: [...at('INST:NSEL 2', 'VOLT 5', 'CURR 0.5', 'OUTP ON', 'OUTP OFF', 'OUTP:CHAN OFF'), 'OUTP:MAST OFF'],
    results: [5],
  },
  {
    profile: 'aimtti-ld400p',
    device: 'limits: { current: 0 to 1 A }',
    pymeasure: {
      name: 'aimtti.ld400p.LD400P',
      code: [
        "dev.mode = 'C'",
        "dev.level_select = 'A'",
        'dev.level_a = 0.2',
        'dev.input_enabled = True',
        'dev.level_a',
        'dev.input_enabled',
        'dev.current',
      ],
    },
    replies: { 'I?': '0.199A' },
    received: ['MODE C', 'LVLSEL A', 'A 0.2', 'INP 1', 'INP 0'],
    results: [0.2, true, 0.199],
  },
  {
    profile: 'keithley-2400',
    device: LIMITS,
    pymeasure: {
      name: 'keithley.Keithley2400',
      code: ['dev.measure_voltage()', ...sourced('dev', 'dev.enable_source()')],
    },
    received: [
      ...[":SENS:FUNC 'VOLT'", 'SENS:VOLT:NPLC 1.000000', ':FORM:ELEM VOLT', 'SENS:VOLT:RANG:AUTO 1'],
      ...[':SOUR:FUNC VOLT', 'SOUR:VOLT:RANG:AUTO 1', ':SENS:CURR:PROT 0.1', ':SOUR:VOLT 5', ':OUTP ON', ':OUTP OFF'],
    ],
    results: [5, 5],
  },
  {
    profile: 'keithley-2450',
    device: LIMITS,
    pymeasure: {
      name: 'keithley.Keithley2450',
      code: ['dev.measure_voltage()', ...sourced('dev', 'dev.enable_source()')],
    },
    received: [
      ...["SENS:FUNC 'VOLT'", 'SENS:VOLT:NPLC 1.000000', 'SENS:VOLT:RANG:AUTO 1'],
      ...[':SOUR:FUNC VOLT', 'SOUR:VOLT:RANG:AUTO 1', ':SOUR:VOLT:ILIM 0.1', ':SOUR:VOLT 5', ':OUTP ON', ':OUTP OFF'],
    ],
    results: [5, 5],
  },
  {
    profile: 'keithley-2600',
    device: `params: { channel: b }, ${LIMITS}`,
    pymeasure: { name: 'keithley.Keithley2600', code: sourced('dev.ChB', "dev.ChB.source_output = 'ON'") },
    replies: { 'print(errorqueue.next())': NO_ERROR, 'print(smub.source.func)': '1.00000e+00' },
    received: ['func=1', 'autorangev=1', 'limiti=0.1', 'levelv=5', 'output=1', 'output=0'].map(
      (line) => `smub.source.${line}`,
    ),
    results: [5, 5],
  },
  {
    profile: 'keysight-344xxa',
    pymeasure: { name: 'agilent.Agilent34410A', code: ['dev.resistance'] },
    received: [],
    results: [41_200],
  },
  {
    profile: 'keysight-34450a',
    pymeasure: { name: 'agilent.Agilent34450A', code: ['dev.configure_resistance()', 'dev.resistance'] },
    received: ['CONFIGURE:RES', 'SENS:RES:RES DEF', 'SENS:RES:RANG:AUTO 1'],
    results: [41_200],
  },
  {
    profile: 'keithley-2000',
    pymeasure: { name: 'keithley.Keithley2000', code: ['dev.measure_resistance(100e3)', 'dev.resistance'] },
    received: ['CONF:RES', 'SENS:RES:RANG:AUTO 0', 'SENS:RES:RANG 100000'],
    results: [41_200],
  },
  {
    profile: 'keithley-dmm6500',
    pymeasure: { name: 'keithley.KeithleyDMM6500', code: ['dev.measure_resistance(100e3)', 'dev.resistance'] },
    received: ['*LANG SCPI', 'SENS:FUNC "RES"', 'SENS:RES:RANG:AUTO 0', 'SENS:RES:RANG 100000'],
    results: [41_200],
  },
  {
    profile: 'keysight-33500',
    device: `params: { channel: 2 }, ${LEVELS}`,
    pymeasure: { name: 'agilent.Agilent33500', code: ["dev.ch_2.output_load = 'INF'", ...waveform('dev.ch_2', 'SQU')] },
    received: [
      'OUTP2:LOAD INF',
      'SOUR2:FUNC SQU',
      'SOUR2:FREQ 2000',
      'SOUR2:VOLT 2',
      'SOUR2:VOLT:OFFS 0.5',
      'OUTP2 ON',
      'OUTP2 OFF',
    ],
    results: [2, true],
  },
  {
    profile: 'keysight-33220a',
    device: LEVELS,
    pymeasure: { name: 'agilent.Agilent33220A', code: waveform('dev', 'SQUARE') },
    received: ['FUNC SQU', 'FREQ 2000', 'VOLT 2', 'VOLT:OFFS 0.5', 'OUTP ON', 'OUTP OFF'],
    results: [2, true],
  },
  ...['rigol-dg800', 'rigol-dg1000z'].map((profile) => ({
    profile,
    device: LEVELS,
    pymeasure: {
      name: 'rigol.DG800',
      code: [
        'dev.channel_1.high_impedance = True',
        'dev.channel_1.square = (2000, 2, 0.5, 90)',
        'dev.channel_1.output_enabled = True',
        'dev.channel_1.frequency',
      ],
    },
    received: [
      ':OUTP1:LOAD INF',
      ...['FREQ 2000', 'VOLT 2', 'VOLT:OFFS 0.5', 'PHAS 90', 'FUNC SQU'].map((line) => `:SOUR1:${line}`),
      ':OUTP1 ON',
      ':OUTP1 OFF',
    ],
    results: [2000],
  })),
  {
    profile: 'siglent-sdg',
    device: LEVELS,
    pymeasure: {
      name: 'teledyne.TeledyneT3AFG',
      code: [
        "dev.ch_1.wavetype = 'SQUARE'",
        'dev.ch_1.frequency = 2000',
        'dev.ch_1.amplitude = 2',
        'dev.ch_1.output_enabled = True',
        'dev.ch_1.amplitude',
        'dev.ch_1.output_enabled',
      ],
    },
    // As a real unit words it.
    replies: {
      'C1:BSWV?': 'C1:BSWV WVTP,SQUARE,FRQ,2000HZ,PERI,0.0005S,AMP,2V,AMPVRMS,1Vrms,OFST,0V,HLEV,1V,LLEV,-1V',
    },
    received: ['C1:BSWV WVTP,SQUARE', 'C1:BSWV FRQ,2000', 'C1:BSWV AMP,2', 'C1:OUTP ON', 'C1:OUTP OFF'],
    results: [2, true],
  },
]
