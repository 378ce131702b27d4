// Places with a supply on the LAN and a second one on a serial port, and a workspace that drives them.
import { onTestFinished } from 'vitest'
import { type Contents, layOutBench } from '../bench/workspace'
import type { Lab, LabSpec } from '../support/labgrid/lab'
import { supplyOnLan } from '../support/lan'
import { open, until } from '../support/rig'

export type StartLab = (spec: LabSpec) => Promise<Lab>
export const OTHER = 'desk/alex'
export const BOTH_ON = ['psu', 'aux'].flatMap((name) => [
  `{ set: ${name}.voltage, to: 5 V }`,
  `{ set: ${name}.output, to: on }`,
])

const DEVICES = {
  psu: '{ profile: ./supply.yaml, labgrid: psu, limits: { voltage: 0 V to 12 V } }',
  aux: '{ profile: ./supply.yaml, labgrid: aux }',
}

export interface Options extends Partial<Contents> {
  count?: number
  choice?: string
}

export async function layOutLab(
  startLab: StartLab,
  { count = 2, choice = 'tags: { board: dcdc }', ...contents }: Options,
) {
  const names = Array.from({ length: count }, (_, at) => `b${at + 1}`)
  const units = Object.fromEntries(
    await Promise.all(
      names.map(async (name) => [name, { psu: await supplyOnLan(name), aux: await supplyOnLan(`${name}x`) }]),
    ),
  )
  const placeOf = (name) => ({
    tags: { board: 'dcdc' },
    resources: { psu: { service: units[name].psu.port }, aux: { serial: units[name].aux.port } },
  })
  const lab = await startLab({
    ...Object.fromEntries(names.map((name) => [name, placeOf(name)])),
    z1: { tags: { board: 'other' } },
  })
  onTestFinished(() => lab.close())
  const laid = layOutBench({ devices: DEVICES, ...contents })
  laid.write({ 'bench.yaml': `${laid.read('bench.yaml')}labgrid: { coordinator: "${lab.address}", ${choice} }\n` })
  const on = (name) => [units[name].psu.output.on, units[name].aux.output.on]
  return { ...laid, lab, units, on, powered: (...places) => until(() => places.flatMap(on).every(Boolean)) }
}

export async function approvedLab(startLab: StartLab, options: Options = {}, terms = {}) {
  const laid = await layOutLab(startLab, options)
  const owner = await open(laid.root, laid.home)
  await owner.approve(terms)
  const places = async () => (await owner.state()).places
  const allEnded = () => until(async () => (await places()).ended).then(async () => (await places()).runs)
  return { ...laid, ...owner, places, allEnded, bench: async () => (await owner.state()).bench }
}
