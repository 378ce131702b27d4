import { ACTION_SCHEMAS } from '../../../src/main/procedure/actions'
import type { Group } from './group'

export const STEPS: Group[] = [
  {
    title: 'Keys that several actions share',
    under: [...Object.keys(ACTION_SCHEMAS), 'trace.figures'],
    meanings: {
      expect: 'The [limit](steps.md#limits) that the reading must be within. Without it, the reading is only recorded.',
      warn: 'A tighter limit. A pass outside it is marginal.',
      as: 'A name for the value, which later actions and steps can use.',
      unit: 'The unit of the value.',
      requirement: "One REQ or TEST id. The reading counts for that alone, and not for its step's.",
      uncertainty: '[How well the reading is known](calibration.md#uncertainty).',
      guard_band: '`true`: the reading must be [inside its limit by its uncertainty](calibration.md#guard-bands).',
      on_fail: '`continue` goes on after a reading that did not pass.',
      when: 'Do this only if a [condition](steps.md#conditions) holds.',
    },
  },
  {
    title: 'set, do and wait',
    under: ['set', 'do', 'wait'],
    meanings: {
      set: 'The setting to send, as `device.operation`. Its readback is compared, if it has one.',
      to: "A number, one of the operation's words, or a [computed value](steps.md#computed-set-points-and-limits).",
      do: 'An operation that takes no value.',
      wait: 'A time, up to 24 days.',
    },
  },
  {
    title: 'measure, ask and calc',
    under: ['measure', 'ask', 'calc'],
    meanings: {
      measure: 'The reading to take, as `device.operation`.',
      within: 'Read again until a reading passes, for at most this long.',
      samples: 'Take this many, up to 10,000, and judge their mean. Their extremes and standard deviation are kept.',
      ask: 'A question for the operator. It asks yes or no if it has no `unit`, `as` or `expect`, or has `expect: yes` or `no`. `expect: yes or no` takes either.',
      calc: 'A [formula](steps.md#formulas).',
    },
  },
  {
    title: 'sweep and repeat',
    under: ['sweep', 'repeat'],
    meanings: {
      sweep: 'The setting to step through.',
      repeat: 'How many times. The cycles count from 1.',
      each: 'The actions to run at each point.',
      values: "A list of numbers, or of the operation's words.",
      from: 'Instead of `values`: the first value.',
      to: 'The last value.',
      step: 'The distance between points, in exact decimals. No point passes `to`.',
      points: 'Instead of `step`: this many evenly spaced points, with both ends.',
      scale: '`log` spaces `points` evenly on a logarithmic scale.',
      per_decade: 'Instead of `step`: this many logarithmic points to a decade.',
    },
  },
  {
    title: 'run',
    under: ['run'],
    meanings: {
      run: 'A program and its arguments, as a list. Or text for the shell (`sh`, or PowerShell on Windows), where the first line that fails decides.',
      gated:
        '`true` runs it as a [gated command](programs.md), so that the limits hold. Otherwise it gets a [lease](programs.md#leases).',
      devices: 'The devices that it gets. The default is all of them or, if gated, all that have a profile.',
      timeout: 'After this long it is stopped, and is INCONCLUSIVE. There is no default.',
      grace: 'How long it has to clean up after Ctrl+C: 5 s unless given, and at most 60 s.',
      collect: 'Globs of the result files that it writes in the workspace. The default is CSV and JSON files.',
      tap: '`true`: [save the traffic](programs.md#tapping) of a leased serial device.',
    },
  },
  {
    title: 'capture',
    under: ['capture'],
    meanings: {
      capture:
        "A streaming device. With `every`, any readings; a device's name then means its readings that have a unit or a limit.",
      for: 'How long to [capture](steps.md#captures).',
      frames:
        'How many frames. With `for`, they must come in that time. Alone, it gives up after 5 s of silence, or `max_gap` if longer.',
      every: 'The period to poll at. A missed period is not made up for.',
      max_gap:
        "The longest silence that is no gap. The default is the profile's `timeout`, plus two periods when polling.",
    },
  },
  {
    title: 'listen',
    under: ['listen'],
    meanings: {
      listen: 'The device whose [firmware console](firmware.md) to read.',
      match: 'Text that the line must hold.',
      pattern:
        'Instead of `match`: a JavaScript regular expression, in single quotes. Its first group is the value, which may be hex after `0x`.',
      forbid: 'Text that no line may hold, or a list of up to 32.',
      within: 'How long to wait. With `forbid` it listens for all of this time, since an error may follow the banner.',
      quiet: 'With `forbid`: end sooner, once the line has come and the device has been silent for this long.',
      since: 'With `forbid`: `step` ignores what came before this step.',
    },
  },
  {
    title: 'trace and screenshot',
    under: ['trace', 'screenshot'],
    meanings: {
      trace: 'The [scope channel](scopes.md) to fetch.',
      trigger:
        '`force` is for a signal with no edge. `held` takes what the stopped scope holds, however old, and needs no class `write`.',
      within: 'How long to wait for the trigger.',
      figures:
        'The figures to judge. All are reported, even if one fails. The keys of a single figure may stand beside `trace` instead.',
      screenshot: 'The scope whose screen to keep.',
    },
  },
  {
    title: "A trace's figure",
    under: ['trace.figures'],
    meanings: {
      figure: '[Which figure](scopes.md#figures).',
      from: 'Use only the trace after this time from the trigger.',
      to: 'Use only the trace before this time.',
      between: 'The levels of a rise or fall time: `10 % to 90 %` unless given.',
      band: 'The band of a settling time: 2 % of the step unless given, or a value such as `50 mV`.',
    },
  },
]
