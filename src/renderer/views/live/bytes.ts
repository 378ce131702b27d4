const NAMED: Record<string, string> = { '0a': '\\n', '0d': '\\r', '09': '\\t', '5c': '\\\\' }

export const asHex = (hex: string): string => hex.toUpperCase().replace(/..\B/g, '$& ')

/** Every byte is visible, and none can move the cursor or reorder the line. */
export function asText(hex: string): string {
  return hex.replace(/../g, (byte) => {
    const code = Number.parseInt(byte, 16)
    return NAMED[byte] ?? (code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : `\\x${byte.toUpperCase()}`)
  })
}
