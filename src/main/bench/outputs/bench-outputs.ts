import type { BenchState, DeviceState } from '../../../shared/model/bench'
import {
  type Condition,
  FOUND_ANOTHER,
  FOUND_ON,
  isReached,
  isTroubled,
  reconciled,
  type Scope,
  statedSafe,
  worstState,
} from '../../gate/safety'
import type { Approval } from '../../gate/approval'
import type { Device } from '../../instruments/model'
import { pinnedSetup } from '../../instruments/setup'
import type { Log } from '../../ledger/state'
import { wiredAs, type Wiring } from '../wiring'
import { describeOutputs } from './describe'
import { findDeviceOf, labelOfOutput, type Output } from './output'
import type { Outputs } from './outputs'

interface Ports {
  outputs: Outputs
  wiring: Wiring
  log: Log
  changed?(): void
}

/** The station's outputs that one bench answers for, and their conditions. */
export class BenchOutputs {
  /** With a `place`, it sees only that labgrid place's outputs. `isBeside` says which places have a bench of their own. */
  constructor(
    private readonly ports: Ports,
    private readonly place: string | null,
    private readonly isBeside: (place: string) => boolean,
  ) {}

  get state(): BenchState {
    return worstState(this.ports.outputs.all.flatMap((output) => (this.sees(output) ? output.state : [])))
  }

  get armed(): Output[] {
    return this.ports.outputs.armedHere.filter((output) => this.covers(output))
  }

  /** Whether it is for this bench to bring an output back. */
  covers(output: Output): boolean {
    return this.sees(output) && !this.isBeside(output.setup.place ?? '')
  }

  describe(devices: Device[]): DeviceState[] {
    return this.rows(devices).map(({ name, state, detail, stated, simulated, since }) => ({
      name,
      state,
      detail,
      stated,
      simulated,
      since,
    }))
  }

  /** The outputs that an ending reaches, in bench.yaml's order. */
  due(scope: Scope): Output[] {
    const { outputs, log } = this.ports
    const units = log.state.newest?.approval.devices.map(({ unit }) => unit) ?? []
    const isOnThisBench = (output: Output): boolean =>
      outputs.isOwn(output) || outputs.isAbandoned(output) || units.includes(output.unit)
    const position = (output: Output): number => {
      const device = findDeviceOf(output)
      return device ? pinnedSetup(output).devices.indexOf(device) : 0
    }
    return outputs.all
      .filter((output) => this.covers(output))
      .filter((output) => isReached(scope, output, outputs.armedHere.includes(output), isOnThisBench(output)))
      .sort((a, b) => position(a) - position(b))
  }

  /** Gives an output its new condition. The guardian's has a `log` of what was sent. */
  settle(output: Output, condition: Condition, log?: string[]): void {
    const { state, detail } = condition
    this.ports.outputs.settle(output, condition)
    void this.ports.log.note({ type: 'bench', device: labelOfOutput(output), state, detail, log, output: output.id })
    this.ports.changed?.()
  }

  /** A reading has shown a device's output to be on. */
  seenOn(approval: Approval, device: Device): void {
    const { outputs, wiring } = this.ports
    const [output] = outputs.at(wiredAs(wiring, approval, device))
    if (output?.state === 'SAFE' && !outputs.isArmed(device)) this.settle(output, FOUND_ON)
  }

  /** Another unit has answered on a link. */
  swapped(link: string): void {
    for (const output of this.ports.outputs.all) {
      if (output.link === link && output.state === 'SAFE') this.settle(output, FOUND_ANOTHER)
    }
  }

  /** Takes the operator's word that the named rows of `describe` are safe. */
  confirm(operator: string, devices: Device[], names: string[]): void {
    for (const { name, output } of this.rows(devices)) {
      if (output && isTroubled(output.state) && names.includes(name)) this.settle(output, statedSafe(operator))
    }
  }

  /** Takes what the operator found of the whole bench. What they did not find safe stays in front of them. */
  reconcile(operator: string, safe: boolean): void {
    const { outputs } = this.ports
    for (const output of outputs.all) {
      const interrupted = output.interrupted && outputs.isOwn(output)
      const found = reconciled({ ...output, name: labelOfOutput(output), interrupted }, operator, safe)
      if (found.state !== output.state || found.detail !== output.detail) this.settle(output, found)
      if (interrupted) outputs.change(output, { interrupted: false, guardian: null })
    }
  }

  private rows(devices: Device[]): ReturnType<typeof describeOutputs> {
    const { outputs, wiring, log } = this.ports
    const rows = describeOutputs(devices, log.state.newest?.approval ?? null, outputs, wiring)
    return rows.filter(({ output }) => !output || this.sees(output))
  }

  private sees({ setup }: Output): boolean {
    return this.place === null || setup.place === this.place
  }
}
