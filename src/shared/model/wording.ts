// A requirement is defined in PROJECT.md, and STATE.md has a short form of it. An edit of one can leave the other behind.
import type { Requirement } from './workspace'

type Worded = Pick<Requirement, 'criterion' | 'definition'>

/** Not the digits of a name, such as REQ-001 or I2C, nor those of a link's target. */
function figuresIn(text: string): number[] {
  const found = text.replace(/\]\([^()]*\)/g, ']').match(/(?<![\p{L}\d.]|\p{L}-)\d+(?:[.,]\d+)?/gu) ?? []
  return found.map((figure) => Number(figure.replace(',', '.')))
}

/** Whether each of the two has a figure that the other lacks. */
export function disagrees({ criterion, definition }: Worded): boolean {
  const [short, whole] = [figuresIn(criterion), figuresIn(definition)]
  return short.some((each) => !whole.includes(each)) && whole.some((each) => !short.includes(each))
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
