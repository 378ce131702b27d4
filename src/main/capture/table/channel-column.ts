// In a log of several channels with one reading a row, the column that says which channel a row is of.
import { BenchError } from '../../../shared/errors'
import { MEASURED, NAME, UNIT, VALUE } from './headings'
import { quote } from './notes'
import { question } from './questions'
import type { Sheet } from './sheet'
import type { Survey, Surveyed } from './survey'

const CHANNEL = /^(ch|chan(nel)?|kanal)([ _]?(#|no\.?|number|id|name))?$/i
const TEST = /^(test|step|parameter|measurement)([ _]?name)?$/i
/** Under such a heading, whole numbers may be names. */
const NUMBERED = /^(sensor|probe|node|device|address|addr|port|slot|input|test)([ _]?(#|no\.?|number|id))?$|^id$/i

/** `columns` are those that are not the axis, and hold no units. */
export function channelColumnOf(sheet: Sheet, { complete }: Survey, columns: Surveyed[]): Surveyed | undefined {
  const { options, head, layout, assumes } = sheet
  if (options.by === 'none') return undefined
  if (options.by) {
    const asked = columns.find(({ name }) => name.toLowerCase() === options.by?.toLowerCase())
    if (asked) return asked
    const next = `Name one of ${[...columns.map(({ name }) => name), 'none'].join(', ')}.`
    throw new BenchError('input', `It has no column ${quote(options.by)} to tell channels by.`, next)
  }
  if (head.known)
    return columns.find(({ index, counts }) => index === layout.channel && counts.number + counts.text > 0)

  const numeric = columns.filter(({ kind }) => kind === 'number')
  const hasValue = numeric.some(({ name }) => VALUE.test(name) || MEASURED.test(name))
  const labels = columns.filter((column) => {
    const { kind, unit, name, recurrence } = column
    const mayName = kind === 'text' || (kind === 'number' && recurrence.isWhole && !unit)
    return mayName && !UNIT.test(name) && numeric.some((other) => other !== column)
  })
  const sure = labels.find(({ kind, name, recurrence }) => {
    // The first rows of a long file may all be of one channel.
    const recurs = recurrence.repeats && (recurrence.count > 1 || !complete)
    if (CHANNEL.test(name)) return recurs || (hasValue && recurrence.count > 1)
    return kind === 'text' && (NAME.test(name) || (TEST.test(name) && hasValue)) && recurs
  })
  if (sure || assumes) return sure
  const doubted = labels.filter(
    ({ kind, name, recurrence }) =>
      recurrence.takesTurns && !recurrence.isStates && (kind === 'text' || NUMBERED.test(name)),
  )
  const [first] = doubted
  if (!first) return undefined
  throw question(null, `The rows take turns by ${quote(first.name)}, so they may be of several channels.`, 'by', {
    ...Object.fromEntries(doubted.map(({ name }) => [name, `a channel for each ${name}`])),
    none: 'all rows together',
  })
}
