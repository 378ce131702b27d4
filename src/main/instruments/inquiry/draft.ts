// What can be said of a profile with no device at hand.
import type { Device, Profile } from '../model'
import { commandsIn, isReadable } from '../wire'

/** What is allowed, but would leave a run less sure than it could be. */
export function weaknessesOf({ profile, safe }: Device & { profile: Profile }): string[] {
  const operations = [...profile.operations.values()]
  const names = (wanted: typeof operations): string => wanted.map(({ name }) => name).join(', ')
  const drives = operations.some((each) => each.class !== 'read')
  const blind = operations.filter(({ takesValue, readback }) => takesValue && !readback)
  const bare = operations.filter((each) => each.takesValue && !each.values && !each.unit)
  const switches = operations.filter((each) => each.class === 'write' && each.values?.has('on'))
  const listed = commandsIn(safe)
  const confirmsOff = listed.some(({ kind, operation }) => kind === 'measure' || operation.readback)
  return [
    !profile.identity && !profile.stream && 'It has no "identity", so another unit in its place would not be noticed.',
    drives && safe === 'manual' && 'It has no "safe" list, so the operator must make it safe by hand after each run.',
    listed.length > 0 && !confirmsOff && 'Its "safe" list reads nothing back. Add a "measure" that shows it to be off.',
    blind.length > 0 && `${names(blind)}: with no "readback", a setting that is refused or changed goes unnoticed.`,
    bare.length > 0 && `${names(bare)}: with no "unit", a limit cannot be given in one.`,
    switches.length > 0 && `${names(switches)}: what switches power, heat, light or motion on has "class: actuate".`,
    !operations.some(isReadable) && 'Nothing of it can be read, so it cannot be checked on the device.',
  ].filter((weakness) => typeof weakness === 'string')
}
