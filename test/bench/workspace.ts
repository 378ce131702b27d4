import { readFileSync } from 'node:fs'
import path from 'node:path'
import { LAN_PROFILE } from '../support/lan'
import { open, report, STATE } from '../support/rig'
import { scratch, writeFiles } from '../support/scratch'

export const ON = ['{ set: psu.voltage, to: 5 V }', '{ set: psu.output, to: on }']
export const RAIL = '{ measure: psu.rail, expect: 5 V ± 2 % }'
export const HOLD = '{ wait: 10 min }'

/** A device of bench.yaml, on an instrument that the test serves. */
export const device = ({ connection }, more = '', profile = './supply.yaml') =>
  `{ profile: ${profile}, ${connection}${more && `, ${more}`} }`

export const benchOf = (devices: Record<string, string>, rest = '') =>
  `version: 1\ndevices:\n${Object.entries(devices)
    .map(([name, text]) => `  ${name}: ${text}\n`)
    .join('')}${rest}`

export interface Contents {
  devices: Record<string, string>
  trips?: string
  steps?: (string | string[])[]
  shutdown?: (string | string[])[]
  profile?: string
  files?: Record<string, string>
  home?: string
}

export function layOutBench({ devices, trips, steps = [[...ON, RAIL]], shutdown, profile, files, home }: Contents) {
  const root = scratch({
    'STATE.md': STATE,
    'supply.yaml': profile ?? LAN_PROFILE,
    'bench.yaml': benchOf(devices, trips && `trips: [${trips}]\n`),
    'outputs/REPORT.md': report(steps, shutdown),
    ...files,
  })
  return {
    root,
    home: home ?? scratch(),
    read: (name) => readFileSync(path.join(root, name), 'utf8'),
    write: (changed) => writeFiles(root, changed),
  }
}

/** An open workspace, approved on the terms given. */
export async function approvedBench(contents: Contents, terms = {}) {
  const laid = layOutBench(contents)
  const owner = await open(laid.root, laid.home)
  await owner.approve(terms)
  return { ...laid, ...owner, bench: async () => (await owner.state()).bench }
}
