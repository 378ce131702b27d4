/** What can be made to go wrong on the simulated bench, in the operator's words. */
export const FAULTS = {
  'rail-out-of-tolerance': "The board's rail sits 6 % low, as with a wrong feedback resistor.",
  'board-shorted': "The board's input is shorted, so the supply goes into current limit.",
  'supply-stuck-on': 'Once it is on, the supply does not switch its output off.',
  'meter-overload': 'The meter reads overload.',
  'meter-silent': 'The meter gives no readings.',
  'late-replies': "The meter's readings arrive after its timeout.",
} as const

export type Fault = keyof typeof FAULTS

export function isFault(name: string): name is Fault {
  return Object.hasOwn(FAULTS, name)
}
