import { parseConfig, readLoopFile } from '../config'
import { KnownInstruments } from './instruments'
import { CommandProxy } from './proxy'
import type { Endpoint } from './rules'
import { servicesOf } from './services'

/** Only the user's environment can say so, since a code check could write it into a file of the workspace. */
export const isLeftOpen = (env: NodeJS.ProcessEnv): boolean => env.BENCHGATE_NETWORK === 'open'

/** What a sandbox's programs may reach. It is settled before any of the workspace's code has run. */
export class NetworkFence {
  private constructor(
    private readonly root: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly services: Endpoint[],
    private readonly instruments: KnownInstruments,
  ) {}

  /** `approved` gives bench.yaml as it was last approved. */
  static async open(root: string, env: NodeJS.ProcessEnv, approved: () => string | undefined): Promise<NetworkFence> {
    // Whoever runs the loop reports a loop.yaml that cannot be read.
    const network = await readLoopFile(root)
      .then((text) => parseConfig(text).network)
      .catch(() => [])
    return new NetworkFence(root, env, [...(await servicesOf(env)), ...network], new KnownInstruments(approved))
  }

  /** bench.yaml is read now, before the command can change it. */
  async proxyFor(cwd: string, refused: (text: string) => void): Promise<CommandProxy> {
    const { root, env, services, instruments } = this
    const folders = [...new Set([root, cwd])]
    await instruments.read(folders)
    return new CommandProxy({ instruments, folders, services, env, refused })
  }
}
