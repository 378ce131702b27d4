// A requirement is defined in PROJECT.md, and STATE.md has a short form of it. An edit of one can leave the other behind.
import { convert, normaliseUnit, type Quantity, tidy } from '../quantity'
import type { Requirement } from './workspace'

type Worded = Pick<Requirement, 'criterion' | 'definition'>

/** A number with its unit, or with the word that it counts. Not the digits of a name, such as REQ-001, I2C or 3V3. */
const FIGURE = /(?<![\p{L}\d.,]|\p{L}-)([-−]?\d+(?:[.,]\d+)?) ?([\p{L}%°]+)(?![\p{L}\d])/gu

/** A comma may be a decimal mark or part thousands, so a figure can have two values. */
function figuresIn(text: string): Quantity[][] {
  return [...text.matchAll(FIGURE)].map(([, number = '', unit = '']) =>
    ['.', ''].map((mark) => ({
      value: Number(number.replace('−', '-').replace(',', mark)),
      unit: normaliseUnit(unit),
    })),
  )
}

const areAlike = ([a]: Quantity[], [b]: Quantity[]): boolean => Boolean(a && b && convert(a, b.unit) !== null)
const areEqual = (a: Quantity[], b: Quantity[]): boolean =>
  a.some((one) => b.some(({ value, unit }) => tidy(convert(one, unit) ?? NaN) === value))

/** Whether each of the two has a figure of some kind, such as a voltage, that the other lacks. */
export function disagrees({ criterion, definition }: Worded): boolean {
  if (!definition || criterion === definition) return false
  const [short, whole] = [figuresIn(criterion), figuresIn(definition)]
  const lacking = (own: Quantity[][], other: Quantity[][]): Quantity[][] =>
    own.filter((figure) => !other.some((each) => areEqual(figure, each)))
  return lacking(short, whole).some((figure) => lacking(whole, short).some((each) => areAlike(figure, each)))
}

/** For a list: the short form, unless the definition says otherwise. */
export const shortWording = (requirement: Worded): string =>
  disagrees(requirement) ? requirement.definition : requirement.criterion

/** For what is signed or handed on: all that the requirement asks. */
export function wholeWording(requirement: Worded): string {
  const { criterion, definition } = requirement
  if (disagrees(requirement) || definition.includes(criterion)) return definition
  return criterion.includes(definition) ? criterion : `${criterion} — in full: ${definition}`
}
