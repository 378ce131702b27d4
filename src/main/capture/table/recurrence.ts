import { MAX_TABLE_COLUMNS } from '../../../shared/model/table'

/** How the cells of a column come again, as the names of channels do. */
export class Recurrence {
  isWhole = true
  /** Each different cell, with the one that last came after it. */
  private readonly followers = new Map<string, string | null>()
  private rows = 0
  private last: string | null = null
  private inTurn = 0
  private outOfTurn = 0

  /** How many different cells it has. */
  get count(): number {
    return this.followers.size
  }

  get repeats(): boolean {
    return this.count > 0 && this.count <= MAX_TABLE_COLUMNS && this.rows >= this.count * 2
  }

  /** As in A, B, C, A, B, C. A lost row or a remark here and there changes nothing. */
  get takesTurns(): boolean {
    return this.repeats && this.inTurn > 2 * this.outOfTurn
  }

  /** Whether its cells are only states or results, such as ON and OFF, which name no channel. */
  get isStates(): boolean {
    return [...this.followers.keys()].every((cell) => /^(on|off|pass(ed)?|fail(ed)?|ok|true|false|yes|no)$/i.test(cell))
  }

  add(written: string): void {
    if (this.count > MAX_TABLE_COLUMNS) return
    const cell = written.trim()
    if (!cell) return
    if (!this.followers.has(cell)) {
      this.isWhole &&= /^\d+([.,]0)?$/.test(cell)
      this.followers.set(cell, null)
    }
    if (this.last !== null) {
      const expected = this.followers.get(this.last)
      if (cell === this.last || (expected && expected !== cell)) this.outOfTurn++
      else if (expected) this.inTurn++
      this.followers.set(this.last, cell)
    }
    this.last = cell
    this.rows++
  }
}
