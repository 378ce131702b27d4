import type { Counted, Verdict } from './run'

export const TRAFFIC_DIRECTIONS = ['from command', 'to device', 'from device'] as const
export type TrafficDirection = (typeof TRAFFIC_DIRECTIONS)[number]

/** How the name of a link's traffic ends. */
export const TRAFFIC_FILE = /-traffic\.csv$/

/** A command's own results lie one folder deeper, and may have any name. */
export const isTraffic = (file: string): boolean => TRAFFIC_FILE.test(file) && /\/lease-\d+\/[^/]+$/.test(file)

export interface TrafficRow {
  atMs: number
  /** The first device on the link. */
  link: string
  direction: TrafficDirection
  text: string
}

export interface TrafficPage {
  rows: TrafficRow[]
  more: boolean
}

/** Why a gated command was ended at the gate. */
export interface GateFault {
  /** False when it was the device that failed. */
  refused: boolean
  device: string
  /** What the command sent. Empty if it is no one message that is at fault. */
  line: string
  reason: string
  next: string
  /** For a command that the profile lacks: the line of YAML that would add it. */
  entry: string | null
}

export function describeGateFault({ refused, device, line, reason, next, entry }: GateFault): string {
  const what = !line
    ? refused
      ? 'Refused.'
      : `${device} failed.`
    : refused
      ? `Refused "${line}" for ${device}.`
      : `"${line}" failed on ${device}.`
  return [what, reason, next, entry && `The entry would be: ${entry}`].filter(Boolean).join(' ')
}

/** What a command has reported where there is no step to list it in. */
export interface LeaseResults extends Counted {
  /** Null while none of it had a limit. */
  verdict: Verdict | null
  /** In words: the first that did not pass, and the newest that did. */
  shortfalls: string[]
  latest: string[]
}

export function describeResults({ taken, failed, missing }: LeaseResults): string {
  return `Results reported by the command: ${taken}, of which ${failed} failed and ${missing} were inconclusive.`
}

/** Devices that one of the project's own commands has, under a lease or through the gate. */
export interface LeaseView {
  id: string
  /** Null for a lease that is only held open, for a program that the operator starts. */
  command: string | null
  /** The run that it belongs to; null for one that is held open. */
  run: string | null
  /** `port` is where a serial device is, and `variable` the name that the command finds it under. */
  devices: { name: string; port: string | null; variable: string | null; url?: string; visa?: string }[]
  /** For one that is only held open: what a command would find in its environment. */
  variables?: Record<string, string>
  gated: boolean
  /** Whether the command sees only the leased devices, and not the station. If not, say "unconfined". */
  confined: boolean
  /** Whether its traffic is kept. */
  tapped: boolean
  /** The newest of that, and how many rows there have been in all. */
  traffic: TrafficRow[]
  trafficRows: number
  fault: GateFault | null
  results?: LeaseResults
  /** `stopping`: it has had its Ctrl+C, and has the grace period to clean up. */
  status: 'running' | 'stopping' | 'ended'
  exitCode: number | null
  /** The end of what it has printed, as plain text. */
  output: string
  /** How many characters it has printed in all. */
  printed: number
  startedAt: string
  /** The E records of a lease that was held open, once it has ended. */
  evidence: string[]
}
