import { mkdir, realpath, stat } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../shared/errors'
import { ifPresent, sha256 } from '../system/files'
import { mainCheckout } from '../system/git'
import { stationHome } from './home'
import { SigningKey } from './key'

export { stationHome }

/** A workspace, and where the station keeps what it knows of it. */
export interface Site {
  /** The real path of the folder that was opened. */
  root: string
  /** The same, or the main checkout when that folder is a worktree. It is what the workspace is known by. */
  identity: string
  /** Its folder in the station. */
  store: string
}

export const KEY_FILE = 'signing-key.pem'

/** The claim of the process that has a workspace. */
export const ownerFile = ({ store }: Pick<Site, 'store'>): string => path.join(store, 'owner.json')

/** Where the station keeps what it can work out again from a workspace's signed files. */
export const cacheFile = ({ store }: Pick<Site, 'store'>, name: string): string => path.join(store, 'cache', name)

/** The claim on a link, whichever workspace asks. */
export const deviceClaimFile = (home: string, address: string): string =>
  path.join(home, 'devices', `${sha256(address).slice(0, 16)}.json`)

/** Makes the station's folder if need be, and gives its real path. */
export async function openHome(home: string = stationHome()): Promise<string> {
  await mkdir(home, { recursive: true, mode: 0o700 })
  return realpath(home)
}

export async function siteOf(home: string, folder: string): Promise<Site> {
  const root = await ifPresent(realpath(folder))
  if (root === null || !(await stat(root)).isDirectory()) {
    throw new BenchError('input', `${folder} is not a folder.`, "Give the path of a project's folder.")
  }
  const fromRoot = path.relative(root, home)
  if (fromRoot.split(path.sep)[0] !== '..' && !path.isAbsolute(fromRoot)) {
    const next = "Open a project's own folder, or set BENCHGATE_HOME to a place outside it."
    throw new BenchError('input', `${root} holds the station, and with it the signing key.`, next)
  }
  const identity = await mainCheckout(root)
  return { root, identity, store: path.join(home, 'workspaces', sha256(identity).slice(0, 16)) }
}

/** This computer's private state. */
export class Station {
  private constructor(
    readonly home: string,
    readonly key: SigningKey,
  ) {}

  static async open(folder?: string): Promise<Station> {
    const home = await openHome(folder)
    return new Station(home, await SigningKey.open(path.join(home, KEY_FILE)))
  }

  site(folder: string): Promise<Site> {
    return siteOf(this.home, folder)
  }
}
