import { access, constants, stat } from 'node:fs/promises'
import path from 'node:path'
import which from 'which'
import { engines, peerDependencies } from '../../../../package.json'
import { toFailure } from '../../../shared/errors'
import { AGENTS } from '../../../shared/model/loop'
import { ADAPTERS } from '../../loop/agents/find'
import { parseConfig, readLoopFile } from '../../loop/config'
import { isLeftOpen } from '../../loop/network/fence'
import { stationHome } from '../../station/home'
import { KEY_FILE, Station } from '../../station/station'
import { ifPresent } from '../../system/files'
import { gitVersion } from '../../system/git'
import { canConfine } from '../../system/linux-sandbox'
import { fromRoot } from '../../system/paths'
import { electronPackage, findRuntime, hasDisplay, isPackaged } from '../electron/launch'
import { type Check, failed, good, warning } from './doctor-finding'

const GIT_FIXES: Partial<Record<string, string>> = { win32: 'winget install Git.Git', darwin: 'xcode-select --install' }
const UNCONFINED = "Agents and the project's commands run unconfined: they can reach any device, and the signing key."

const onPath = (name: string): Promise<string | null> => which(name, { nothrow: true })

export const checkNode: Check = async () => {
  const [have, oldest] = [process.versions.node, engines.node.replace('>=', '')]
  if (have.localeCompare(oldest, 'en', { numeric: true }) >= 0) return good(`${have}, at ${process.execPath}`)
  return failed({ message: `Node ${have} is too old.`, next: `Install Node ${oldest} or later.` })
}

export const checkGit: Check = async () => {
  const version = await gitVersion()
  if (version) return good(version)
  const detail = 'There is no git, so the loop cannot run, and an approval also covers the files that git would ignore.'
  return warning(detail, GIT_FIXES[process.platform] ?? 'sudo apt-get install git')
}

export const checkCommand: Check = async ({ installation: { root } }) => {
  const found = await onPath('benchgate')
  if (found) return good(found)
  const fix = isPackaged(root)
    ? `Add ${path.resolve(root, '..', 'bin')} to PATH.`
    : `Run "npm link" in a checkout, or install with "npm install --global".`
  return warning('`benchgate` is not on PATH, where an agent that you run by hand looks for its tools.', fix)
}

export const checkWindow: Check = async ({ installation: { root } }) => {
  const runtime = await findRuntime(root)
  if (runtime) return good(runtime)
  // A global install leaves the package out, and finds one that is installed beside it.
  const folder = electronPackage(root)
  const fix = folder
    ? `node "${path.join(folder, 'install.js')}"`
    : `npm install --global "electron@${peerDependencies.electron}", and then run the doctor again.`
  return warning("Electron's runtime has not been downloaded, so the console is served to your browser.", fix)
}

export const checkDisplay: Check = async () =>
  hasDisplay()
    ? good('There is a display for the window.')
    : warning('There is no display, so the console is served to your browser.', 'Start it from a desktop session.')

export const checkConfinement: Check = async ({ folder, installation }) => {
  if (await canConfine()) {
    const confines = "Bubblewrap confines agents and the project's commands."
    if ((await fromRoot(folder, installation.root)).startsWith('node_modules/')) {
      const detail = `${confines} Benchgate is installed inside this project, so they can change Benchgate itself.`
      return warning(detail, 'Install it in another folder, or with "npm install --global".')
    }
    if (!isLeftOpen(process.env))
      return good(`${confines} Agents and code checks cannot reach bench.yaml's LAN instruments.`)
    return warning(`${confines} Agents and code checks can still reach LAN instruments.`, 'Unset BENCHGATE_NETWORK.')
  }
  if (process.platform !== 'linux') return warning(UNCONFINED, 'Disconnect the hardware until you approve.')
  const fix = (await onPath('bwrap'))
    ? 'Allow bubblewrap to make user namespaces: on Ubuntu, with an AppArmor profile for /usr/bin/bwrap.'
    : 'sudo apt-get install bubblewrap'
  return warning(UNCONFINED, fix)
}

export const checkStation: Check = async () => {
  try {
    const { home, key } = await Station.open()
    await access(home, constants.W_OK)
    const file = path.join(home, KEY_FILE)
    const exposed = process.platform !== 'win32' && (await stat(file)).mode & 0o077
    if (exposed) return failed({ message: 'Other users may read the signing key.', next: `chmod 600 "${file}"` })
    return good(`${home}, with the key ${key.public.fingerprint}`)
  } catch (error) {
    const next = `Make it a folder of yours, with its ${KEY_FILE} as it was, or set BENCHGATE_HOME to another.`
    return failed({ message: `${stationHome()} cannot be used: ${toFailure(error).message}`, next })
  }
}

/** It only looks, so it cannot tell whether the agent is logged in. */
export const checkAgent: Check = async ({ folder }) => {
  const { agent } = parseConfig(await readLoopFile(folder))
  if (agent?.kind === 'command') {
    const { command } = agent
    const word = Array.isArray(command) ? command[0] : /^[\w./\\:+-]+(?=\s|$)/.exec(command ?? '')?.[0]
    if (!word) return good("loop.yaml's agent_command is for the shell to make out. It was not run.")
    const found = /[/\\]/.test(word) ? await ifPresent(stat(path.resolve(folder, word))) : await onPath(word)
    if (found) return good(`${word}, of loop.yaml's agent_command. It was not run.`)
    return warning(`${word}, of loop.yaml's agent_command, was not found.`, 'Install it, or correct the command.')
  }
  const wanted = agent ? [agent.kind] : AGENTS
  for (const kind of wanted) {
    const found = await onPath(kind)
    if (found) return good(`${ADAPTERS[kind].label}, at ${found}. It was not run, so its login is not known.`)
  }
  const fix = `npm install --global ${ADAPTERS[agent?.kind ?? AGENTS[0]].npm}${agent ? '' : ', or name another agent in loop.yaml'}`
  return warning(`The loop has no agent: there is no ${wanted.join(' or ')} on PATH.`, fix)
}
