import { BenchError } from '../../shared/errors'
import type { SimulatorFault } from '../../shared/model/bench'
import type { Connect } from '../instruments/transports/link'
import { Circuit } from './circuit'
import { linkTo } from './connection'
import { type Fault, FAULTS, isFault } from './faults'
import type { Instrument, Model } from './instrument'
import { board } from './models/board'
import { korad } from './models/korad'
import { load } from './models/load'
import { logger } from './models/logger'
import { keysight, meter } from './models/meter'
import { rigol } from './models/rigol'
import { siglent } from './models/siglent'
import { supply } from './models/supply'
import { seededNoise } from './noise'

const CATALOGUE: Record<string, Model> = {
  supply,
  meter,
  load,
  board,
  logger,
  'rigol-dp800': rigol,
  'siglent-spd': siglent,
  'keysight-344xxa': keysight,
  'korad-ka3005p': korad,
}

export const MODELS: readonly string[] = Object.keys(CATALOGUE)

/** One instrument of each model, all wired to one circuit. As on a real bench, their state outlasts a connection. */
export class SimulatedBench {
  private readonly circuit: Circuit
  private readonly instruments = new Map<string, Instrument>()

  constructor(
    private readonly seed = 1,
    nowMs = (): number => performance.now(),
    private readonly active = new Set<Fault>(),
  ) {
    this.circuit = new Circuit(nowMs, active)
    for (const [name, model] of Object.entries(CATALOGUE)) {
      this.instruments.set(name, model(this.circuit, seededNoise(`${seed}:${name}`)))
    }
  }

  /** Another bench, as at power-on and on a clock of its own, that has this one's faults now and later. */
  twin(nowMs: () => number): SimulatedBench {
    return new SimulatedBench(this.seed, nowMs, this.active)
  }

  connect(model: string): Connect {
    const instrument = this.instruments.get(model)
    if (!instrument) throw new BenchError('input', `There is no simulator "${model}".`, oneOf(MODELS))
    return async (events) => linkTo(instrument, events)
  }

  faults(): SimulatorFault[] {
    return Object.keys(FAULTS)
      .filter(isFault)
      .map((name) => ({ name, description: FAULTS[name], active: this.circuit.has(name) }))
  }

  setFault(name: string, active: boolean): void {
    if (!isFault(name)) throw new BenchError('input', `There is no fault "${name}".`, oneOf(Object.keys(FAULTS)))
    this.circuit.setFault(name, active)
  }
}

function oneOf(names: readonly string[]): string {
  return `Use one of ${names.join(', ')}.`
}
