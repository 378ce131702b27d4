/** Devices handed to one of the project's own commands. */
export interface LeaseView {
  id: string
  /** Null for a lease that is only held open, for a program that the operator starts. */
  command: string | null
  /** The run that it belongs to; null for one that is held open. */
  run: string | null
  /** `port` is where a serial device is, and `variable` the name that the command finds it under. */
  devices: { name: string; port: string | null; variable: string | null }[]
  /** Whether the command sees only the leased devices, and not the station. If not, say "unconfined". */
  confined: boolean
  tapped: boolean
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
