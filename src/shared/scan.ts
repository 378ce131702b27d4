// What a barcode scanner, or a person, types for a serial number.

/** The same number within this long is one scan that was read twice. Any later, it is a retest. */
const DOUBLE_SCAN_MS = 2000
/** A shorter number that is its own half twice, such as 1212, is ordinary. */
const LEAST_HALF = 4
/** The labels within reach of a scanner are no further apart than this. */
const NEIGHBOURS = 100

export type Scan =
  /** With no serial number, the board is to be asked. */
  | { kind: 'unit'; serial: string | undefined }
  /** An empty `why` is for a line end too many, which nobody typed. */
  | { kind: 'ignored'; why: string; doubted?: boolean }

/** Scanners add prefixes and suffixes that cannot be seen, and GS1 labels have separators. */
export function cleanScan(text: string): string {
  const words = text
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Cf}]/gu, '')
    .trim()
    .split(/ +/)
  return new Set(words).size === 1 ? (words[0] ?? '') : words.join(' ')
}

/** Whether an answer is the unit's label, or a neighbour's, scanned while something else was asked for. */
export function looksScanned(text: string, serial: string): boolean {
  const scan = cleanScan(text)
  if (scan.length !== serial.length || scan.length < LEAST_HALF) return false
  const half = serial.slice(0, Math.floor(serial.length / 2))
  const isNear = /^\d+$/.test(scan + serial) && Math.abs(Number(scan) - Number(serial)) < NEIGHBOURS
  return scan === serial || isNear || (half.length >= LEAST_HALF && scan.startsWith(half))
}

export class Scans {
  private last = { serial: '', atMs: -Infinity }
  private doubted = ''

  take(text: string, boardHasSerial: boolean, nowMs: number): Scan {
    const serial = cleanScan(text)
    const isEcho = nowMs - this.last.atMs < DOUBLE_SCAN_MS
    if (!serial && isEcho) return { kind: 'ignored', why: '' }
    if (!serial && !boardHasSerial) return { kind: 'ignored', why: 'Scan or type a serial number first.' }
    if (isEcho && serial === this.last.serial) return { kind: 'ignored', why: `${serial} was scanned twice.` }
    const half = serial.slice(0, serial.length / 2)
    if (half.length >= LEAST_HALF && half + half === serial && this.doubted !== serial) {
      this.doubted = serial
      this.last = { serial: '', atMs: nowMs }
      return {
        kind: 'ignored',
        doubted: true,
        why: `That looks like ${half} scanned twice. If ${serial} is meant, enter it again.`,
      }
    }
    this.last = { serial, atMs: nowMs }
    return { kind: 'unit', serial: serial || undefined }
  }

  /** After a start that was refused, the same number is meant. */
  forget(): void {
    this.last.serial = ''
  }
}

/** For a scan that comes while a unit is under test. It is never queued: the board has not been changed yet. */
export function describeEarlyScan(text: string, underTest: string | null): string {
  const serial = cleanScan(text)
  if (!serial) return ''
  return serial === underTest
    ? `${serial} was scanned twice.`
    : `${serial} was not tested: it was scanned before the last run had ended. Scan it again.`
}
