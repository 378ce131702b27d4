import { spawn } from 'node:child_process'
import { statSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))

/** @param {...string} parts */
export const inRoot = (...parts) => path.join(ROOT, ...parts)

/**
 * @param {string} name
 * @returns {string | null} the program's path, if it is on PATH
 */
export function findProgram(name) {
  const file = process.platform === 'win32' ? `${name}.exe` : name
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean)
  const paths = folders.map((folder) => path.join(folder, file))
  return paths.find((candidate) => isFile(candidate)) ?? null
}

/** @param {string} file */
function isFile(file) {
  try {
    return statSync(file).isFile()
  } catch {
    return false
  }
}

/**
 * Runs a program in the project's folder, with no shell.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<boolean>} whether it succeeded
 */
export function run([program, ...args], options = {}) {
  return new Promise((resolve, reject) => {
    spawn(program, args, { cwd: ROOT, stdio: 'inherit', ...options })
      .on('error', reject)
      .on('close', (code) => resolve(code === 0))
  })
}

/**
 * The command that runs npm. On Windows `npm` is a batch file, which only a shell can start.
 * @param {...string} args
 * @returns {string[]}
 */
export function npm(...args) {
  const besideNode = path.join(path.dirname(process.execPath), 'node_modules', 'npm', 'bin', 'npm-cli.js')
  const script = [process.env.npm_execpath, besideNode].find((file) => file?.endsWith('npm-cli.js') && isFile(file))
  return script ? [process.execPath, script, ...args] : ['npm', ...args]
}
