/** Names and codes of UNECE Recommendation 20, as OpenHTF has them. */
const UNITS = new Map<string, [name: string, code: string]>([
  ['V', ['volt', 'VLT']],
  ['mV', ['millivolt', '2Z']],
  ['µV', ['microvolt', 'D82']],
  ['kV', ['kilovolt', 'KVT']],
  ['A', ['ampere', 'AMP']],
  ['mA', ['milliampere', '4K']],
  ['µA', ['microampere', 'B84']],
  ['nA', ['nanoampere', 'C39']],
  ['W', ['watt', 'WTT']],
  ['mW', ['milliwatt', 'C31']],
  ['Ω', ['ohm', 'OHM']],
  ['kΩ', ['kiloohm', 'B49']],
  ['MΩ', ['megaohm', 'B75']],
  ['Hz', ['hertz', 'HTZ']],
  ['kHz', ['kilohertz', 'KHZ']],
  ['MHz', ['megahertz', 'MHZ']],
  ['s', ['second [unit of time]', 'SEC']],
  ['ms', ['millisecond', 'C26']],
  ['µs', ['microsecond', 'B98']],
  ['ns', ['nanosecond', 'C47']],
  ['F', ['farad', 'FAR']],
  ['°C', ['degree Celsius', 'CEL']],
  ['%', ['percent', 'P1']],
  ['dB', ['decibel', '2N']],
])

export interface HtfUnit {
  name: string
  code: string | null
  suffix: string | null
}

/** A unit that is not in the list keeps its symbol, and has no code. */
export function unitOf(symbol: string): HtfUnit {
  const [name, code] = UNITS.get(symbol) ?? [symbol || 'None', null]
  return { name, code, suffix: symbol || null }
}
