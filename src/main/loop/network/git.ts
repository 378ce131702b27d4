import { readdir } from 'node:fs/promises'
import path from 'node:path'
import type { ProgramResult } from '../../system/spawn'

/** The commands that run hooks, or check files out. */
const MAY_FETCH = /^(commit|merge|rebase|cherry-pick|revert|checkout|switch|restore|reset|worktree)$/
const SETTINGS = String.raw`^(core\.hookspath|hook\.|filter\..*\.(smudge|process)|remote\..*\.promisor)`

interface Runner {
  gitFolder: string | null
  run(command: string[], job: { offline: true }): Promise<ProgramResult>
}

/** Git runs many times in an iteration. Only a hook, a filter such as LFS, or a partial clone has it use the network. */
export class GitNeeds {
  private configured: Promise<boolean> | undefined

  constructor(private readonly sandbox: Runner) {}

  async network(words: string[]): Promise<boolean> {
    const { sandbox } = this
    if (!sandbox.gitFolder || !words.some((word) => MAY_FETCH.test(word))) return false
    const hooks = await readdir(path.join(sandbox.gitFolder, 'hooks')).catch(() => [])
    if (hooks.some((name) => !name.endsWith('.sample'))) return true
    const asking = ['git', 'config', '--get-regexp', SETTINGS]
    return (this.configured ??= sandbox.run(asking, { offline: true }).then(({ code }) => code === 0))
  }
}
