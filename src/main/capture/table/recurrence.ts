import { MAX_TABLE_COLUMNS } from '../../../shared/model/table'

/** How the cells of a column come again, as the names of channels do. */
export class Recurrence {
  isWhole = true
  /** The place of each different cell, in the order of their first rows. */
  private readonly places = new Map<string, number>()
  private rows = 0
  private lastPlace = -1
  private isInTurn = true

  /** How many different cells it has. */
  get count(): number {
    return this.places.size
  }

  get repeats(): boolean {
    return this.count > 0 && this.count <= MAX_TABLE_COLUMNS && this.rows >= this.count * 2
  }

  /** As in A, B, C, A, B, C. */
  get takesTurns(): boolean {
    return this.repeats && this.count > 1 && this.isInTurn
  }

  add(written: string): void {
    if (this.count > MAX_TABLE_COLUMNS) return
    const cell = written.trim()
    if (!cell) return
    const known = this.places.get(cell)
    const place = known ?? this.count
    if (known === undefined) {
      this.isInTurn &&= this.rows === place
      this.isWhole &&= /^\d+([.,]0)?$/.test(cell)
      this.places.set(cell, place)
    } else this.isInTurn &&= place === (this.lastPlace + 1) % this.count
    this.lastPlace = place
    this.rows++
  }
}
