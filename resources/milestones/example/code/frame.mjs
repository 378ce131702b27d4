/** A frame's payload, or null unless its last byte makes all its bytes sum to 0, modulo 256. */
export function payloadOf(frame) {
  const sum = frame.reduce((total, byte) => total + byte, 0)
  return frame.length >= 2 && sum % 256 === 0 ? frame.slice(0, -1) : null
}
