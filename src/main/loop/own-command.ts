import path from 'node:path'

/** The environment, with this very Benchgate first on its PATH, however it was installed. */
export function withOwnCommand(env: NodeJS.ProcessEnv, resources: string): NodeJS.ProcessEnv {
  // On Windows it is usually spelt `Path`, and a copy of the environment no longer ignores case.
  const name = Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH'
  return {
    ...env,
    [name]: [path.join(resources, 'agent-bin'), env[name]].filter(Boolean).join(path.delimiter),
    LOOP_BENCHGATE_NODE: process.execPath,
    LOOP_BENCHGATE_SCRIPT: path.join(path.dirname(resources), 'bin', 'benchgate.js'),
  }
}
