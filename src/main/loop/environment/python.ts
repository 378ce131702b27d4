export interface Python {
  command: string
  version: string
  /** The version of each library that matters at a bench, by its name. It is empty where the folder's name has none. */
  libraries: Record<string, string>
}

/** An agent is told when one of these is missing. */
const EXPECTED = ['pyserial', 'pyvisa', 'pytest', 'pip']
const OTHERS = [
  ...['pyvisa-py', 'pyvisa-sim', 'pyusb', 'hidapi', 'hid', 'pymodbus', 'minimalmodbus', 'python-can', 'pyftdi'],
  ...['smbus2', 'python-usbtmc', 'python-vxi11', 'pymeasure', 'qcodes', 'nidaqmx', 'labjack-ljm', 'openhtf'],
  ...['numpy', 'scipy', 'pandas', 'matplotlib', 'coverage', 'pytest-cov', 'ruff', 'mypy', 'benchgate'],
]

/**
 * Prints the version, and then the metadata folder of each installed package. It imports only what Python has loaded
 * already, so that no module of the working folder is run. It is one line, since it may pass through a batch file.
 */
export const PYTHON_PROBE = [
  'import os, sys',
  'print(sys.version.split()[0])',
  "[print(n) for p in sys.path if os.path.isdir(p) and os.access(p, os.R_OK) for n in os.listdir(p) if n.endswith('-info')]",
].join('; ')

/** From names such as `PyVISA_py-0.7.2.dist-info` ("Recording installed projects", in the PyPA's specifications). */
export function librariesIn(entries: string[]): Python['libraries'] {
  const libraries: Python['libraries'] = {}
  for (const entry of entries) {
    const [, written = '', version = ''] =
      /^([\w.]+?)(?:-(\d[\w.+!]{0,30}?))?(?:-py[\d.]+)?\.(?:dist|egg)-info$/.exec(entry) ?? []
    const name = written.toLowerCase().replace(/[_.]+/g, '-')
    if (EXPECTED.includes(name) || OTHERS.includes(name)) libraries[name] ??= version
  }
  return libraries
}

/** Null unless this is what the probe prints. The `python` of a Windows that has none only points to the Store. */
export function readProbe(command: string, printed: string): Python | null {
  const [version = '', ...entries] = printed.split(/\r?\n/)
  return /^\d\.[\w.+]{1,20}$/.test(version) ? { command, version, libraries: librariesIn(entries) } : null
}

export function describePython({ command, version, libraries }: Python): string {
  const present = [...EXPECTED, ...OTHERS].filter((name) => name in libraries)
  const absent = EXPECTED.filter((name) => !present.includes(name))
  return [
    `\`${command}\` is Python ${version}.`,
    present.length ? `It has ${present.map((name) => `${name} ${libraries[name]}`.trim()).join(', ')}.` : '',
    absent.length ? `It lacks ${absent.join(', ')}.` : '',
  ]
    .filter(Boolean)
    .join(' ')
}
