/** It takes 8 ms to make, so a command that sorts nothing does not make it. */
let collator: Intl.Collator | undefined

/** Orders ids as people count: E999 before E1000. */
export const compareIds = (a: string, b: string): number =>
  (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b)
