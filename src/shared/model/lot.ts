import { z } from 'zod'
import type { Verdict } from './run'

/** With fewer units than this, a yield or a capability is only rough. */
export const ENOUGH_UNITS = 30

export const LOT_CALLS = {
  'lots.list': z.strictObject({}),
  'lots.read': z.strictObject({
    /** Null is the units that were tested in no lot. If absent, the lot that was tested last. */
    lot: z.string().trim().min(1, 'must not be empty').max(200).nullable().optional(),
    /** Counts the simulated runs in place of the real ones. */
    simulated: z.boolean().optional(),
    /** Which reading of a unit that was tested again goes into the histograms. The last, if absent. */
    readings: z.enum(['first', 'last']).optional(),
    /** How many of the units to list, from the one tested last. All, if absent. */
    units: z.int().nonnegative().optional(),
  }),
}

export interface LotResults {
  /** The one that was tested last comes first. */
  'lots.list': LotSummary[]
  'lots.read': Lot
}

/** The product variants that a validation names. */
export interface Variants {
  names: string[]
  /** Each limit or set point that differs, with its value for each name. */
  differences: { step: number; what: string; values: string[] }[]
}

export interface LotSummary {
  name: string | null
  /** How many real units it has. */
  units: number
  lastAt: string
}

export interface LotUnit {
  serial: string
  variant: string | null
  /** PASS only for a run of every step, with no run since that fell short. */
  verdict: Verdict
  /** Whether it passed at its first run, with no step tried twice, and still stands so. */
  firstPass: boolean
  runs: number
  /** Why it has not passed. */
  cause: string | null
  /** Its last run: the id, when it began, and its records. */
  run: string
  at: string
  evidence: string[]
}

export interface Yield {
  units: number
  passed: number
  failed: number
  inconclusive: number
  firstPassed: number
  /** From 0 to 1. Null with no units. */
  yield: number | null
  firstPassYield: number | null
}

export interface Cause {
  /** "rail too low" */
  cause: string
  step: number | null
  /** How many units met it in any run, and how many of those have not passed since. */
  units: number
  notPassed: number
}

/** From `from` up to `to`. */
export interface Bin {
  from: number
  to: number
  count: number
  failed: number
}

/** One reading from each unit, of one variant and under one limit. Every number is in `unit`. */
export interface Distribution {
  name: string
  step: number
  unit: string
  variant: string | null
  /** As it was written. Null for a reading that is only recorded. */
  limit: string | null
  lower: number | null
  upper: number | null
  count: number
  failed: number
  min: number
  max: number
  mean: number
  /** The sample standard deviation. Null for one unit. */
  stdev: number | null
  cp: number | null
  cpk: number | null
  /** Cpk's 95 % confidence interval. */
  cpkInterval: [number, number] | null
  tooFew: boolean
  /** Why a figure is missing, or is to be read with care. */
  notes: string[]
  bins: Bin[]
}

export interface Lot extends Omit<Yield, 'units'> {
  name: string | null
  simulated: boolean
  readings: 'first' | 'last'
  unitCount: number
  runCount: number
  tooFew: boolean
  /** Empty unless some unit has a variant. */
  variants: (Yield & { variant: string | null })[]
  /** The most units first. */
  causes: Cause[]
  measurements: Distribution[]
  /** The runs of the lot that are in none of its figures. */
  notCounted: { noSerial: number; simulated: number }
  /** What a reader of the figures must know. */
  notes: string[]
  /** The one that was tested last comes first. */
  units: LotUnit[]
}
