import { YamlNode } from '../system/yaml'
import type { Profile } from './model'
import { parseProfile } from './profile'

/** What a session has in place of a profile, for a device that only the terminal talks to. */
export const NO_PROFILE: Profile = parseProfile(
  YamlNode.parse('{ version: 1, protocol: lines }', { file: '', line: 1 }),
  '',
  {},
)

/** Raw bytes as the ledger holds them: quoted if they are plain text, and otherwise in hex. */
export function describeBytes(bytes: Buffer): string {
  const text = bytes.toString('latin1')
  return /^[ -~\t\r\n]*$/.test(text) ? JSON.stringify(text) : `hex ${bytes.toString('hex').replace(/..\B/g, '$& ')}`
}
