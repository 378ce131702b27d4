/** As in "a, b, c and 4 more". */
export const listSome = (names: string[], most: number): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '')
