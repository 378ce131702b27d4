export const code = (text: string): string => `\`${text}\``

/** A star is emphasis only outside code, but a bar ends a cell anywhere. */
const escaped = (cell: string): string =>
  cell.replace(/`[^`]*`|\*/g, (found) => (found === '*' ? '\\*' : found)).replaceAll('|', '\\|')
const row = (cells: string[]): string => `| ${cells.map(escaped).join(' | ')} |`

export const table = (heads: string[], rows: string[][]): string =>
  [heads, heads.map(() => '---'), ...rows].map(row).join('\n')
