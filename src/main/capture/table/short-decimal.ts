const [PLUS, MINUS, ZERO, LOWER_E, UPPER_E, CR] = [43, 45, 48, 101, 69, 13]
/** Up to 15 digits and powers of ten up to 22 are exact in a double, so one product rounds as `Number` does. */
const EXACT_DIGITS = 15
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))

/** A number such as -1.25e-3 times ten to the `power`, in half the time that `Number` takes. NaN for any other text. */
export function shortDecimal(text: string, markCode: number, power: number): number {
  let end = text.length
  if (end > 0 && text.charCodeAt(end - 1) === CR) end--
  const isNegative = end > 0 && text.charCodeAt(0) === MINUS
  let at = Number(isNegative)
  let whole = 0
  let digits = 0
  let markAt = -1
  for (; at < end; at++) {
    const digit = text.charCodeAt(at) - ZERO
    if (digit >= 0 && digit <= 9) {
      whole = whole * 10 + digit
      digits++
    } else if (digit + ZERO === markCode && markAt < 0) markAt = digits
    else break
  }
  if (digits === 0 || digits > EXACT_DIGITS) return NaN
  const exponent = power + (markAt < 0 ? 0 : markAt - digits) + (at < end ? exponentIn(text, at, end) : 0)
  if (!(Math.abs(exponent) < POWERS.length)) return NaN
  const size = exponent < 0 ? whole / (POWERS[-exponent] as number) : whole * (POWERS[exponent] as number)
  return isNegative ? 0 - size : size
}

function exponentIn(text: string, from: number, end: number): number {
  const letter = text.charCodeAt(from)
  if ((letter !== LOWER_E && letter !== UPPER_E) || from + 1 === end) return NaN
  const sign = text.charCodeAt(from + 1)
  let at = from + (sign === MINUS || sign === PLUS ? 2 : 1)
  let exponent = at < end ? 0 : NaN
  for (; at < end; at++) {
    const digit = text.charCodeAt(at) - ZERO
    exponent = digit >= 0 && digit <= 9 ? exponent * 10 + digit : NaN
  }
  return sign === MINUS ? -exponent : exponent
}
