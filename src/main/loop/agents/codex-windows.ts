import os from 'node:os'
import path from 'node:path'
import { parse } from 'smol-toml'
import { z } from 'zod'
import type { Launch } from './adapter'

const chosen = z.union([
  z.object({ windows: z.object({ sandbox: z.string() }) }),
  z.object({ features: z.object({ elevated_windows_sandbox: z.literal(true) }) }),
])

/**
 * On Windows, Codex turns `workspace-write` into read-only unless one of its sandboxes is chosen, and still exits with
 * 0. The unelevated one needs no set-up. A choice of the user's own, which may be the stronger one, stands.
 */
export async function windowsSandboxSettings({ env, read }: Pick<Launch, 'env' | 'read'>): Promise<string[]> {
  const home = env.CODEX_HOME || path.join(env.USERPROFILE ?? os.homedir(), '.codex')
  // Codex itself says what is wrong with a file that cannot be read.
  const config = await read(path.join(home, 'config.toml'))
    .then((text) => parse(text ?? ''))
    .catch(() => null)
  return chosen.safeParse(config).success ? [] : ['windows.sandbox="unelevated"']
}
