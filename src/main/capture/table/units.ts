import { isKnownUnit, normaliseUnit } from '../../../shared/quantity'

const OTHER_UNITS = /^(%( ?RH)?|°[CF]?|deg[CF]?|[CK]|pp[mb]|dB[A-Za-zµ]{0,2}|rpm|psi|lx|lux|rad|counts?|m?V(pp|rms))$/i

export const isUnit = (text: string): boolean => isKnownUnit(text) || OTHER_UNITS.test(normaliseUnit(text))

/** Meters write `Volt DC`, `mVAC` and `DCmV`. */
export const meterUnit = (text: string): string =>
  normaliseUnit(text.normalize('NFKC').replace(/^[AD]C ?(?=[uμm]?[VA]$)|\s+[AD]C$|\.$/, ''))

const unbracketed = (text: string): string => text.replace(/^[[(](.*)[\])]$/, '$1').replace(/^Sec/, 'sec')

/** A cell of a units row. Null if it does not look like one. */
export function unitCell(text: string): string | null {
  const bare = unbracketed(text)
  if (/^(-*|[ymdhs]{2,4}([-/.: T][ymdhs]{2,4})+|min:s(ec)?|h:m(m|in))$/i.test(bare)) return ''
  return isUnit(bare) || /^[[(]/.test(text) ? normaliseUnit(bare) : null
}

/** Reads `Rail (V)`, `Rail [V]`, `Rail / V`, `Rail in V` and `rail_mV`. */
export function splitHeading(text: string): { name: string; unit: string } {
  const [, before, bracket, inside = '', after] = /^(.+?)\s*([[(])([^()[\]]*)[\])]( \d+)?$/.exec(text) ?? []
  if (before && (bracket === '[' || isUnit(inside)))
    return { name: before + (after ?? ''), unit: normaliseUnit(inside) }
  const [, name, unit = ''] = /^(.+?)(?:\s*\/\s*|, | in )(\S+)$/.exec(text) ?? []
  if (name && isUnit(unit)) return { name, unit: normaliseUnit(unit) }
  // `phase_a` and `v_min` name no unit, so a suffix counts only where it can hardly be anything else.
  const suffix = /[_ ](V|s|[pnuµmk][VAWs]|[kMG]?Hz|pp[mb]|dBm?|rpm|degC)$/.exec(text)?.[1]
  return { name: text, unit: normaliseUnit(suffix ?? '') }
}
