/** Keys that mean the same under each of some paths, and share a table in the manual. */
export interface Group {
  title: string
  /** As `keysIn` writes them. The top of the file is ''. */
  under: string[]
  /** One line for each key, in Markdown. Links are from docs/reference. */
  meanings: Record<string, string>
}

/** The actions of a safe or finish list, in bench.yaml and in a profile. */
export const LIST_MEANINGS: Group['meanings'] = {
  set: 'The setting to send, by its name in the profile.',
  to: 'The value to set.',
  do: 'An operation that takes no value.',
  wait: 'A time to wait.',
  measure: 'The reading to take.',
  expect: 'The limit that the reading must be within.',
  warn: 'A tighter limit. A pass outside it is marginal.',
  within: 'Read again until a reading passes, for at most this long.',
  as: 'A name for the reading.',
  on_fail: 'As in a step. A safe list always tries all of its actions.',
}
