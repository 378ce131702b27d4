import { isConflicted, sideOf, type SideIndex, splitConflicts } from '../../system/conflicts'
import { type Git, hostGit, splitNul } from '../../system/git'

export const SIDES = [0, 1] as const

/** Which side wrote a line. `hunk` is the side of the conflict that it stands in, if it does. */
export type Provenance = (line: string, hunk?: SideIndex) => SideIndex | 'both' | null

/** The two histories that git joined: in the merge that is under way, or else in the last one that was committed. */
export class Sides {
  private constructor(
    private readonly git: Git,
    /** Null where only the conflict markers tell them apart, as after a `stash pop`. */
    private readonly commits: [string, string] | null,
    private readonly base: string,
    /** Whether nothing has been committed since. */
    readonly fresh: boolean,
    /** The paths that git takes to be in conflict. */
    readonly unmerged: string[],
  ) {}

  static async find(root: string): Promise<Sides> {
    const git = hostGit(root)
    const commit = (name: string): Promise<string | null> => git.ask(['rev-parse', '--verify', '--quiet', name])
    const staged = splitNul(await git.ask(['ls-files', '-z', '--unmerged']))
    const unmerged = [...new Set(staged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))]
    const between = async (ours: string, theirs: string, fresh: boolean): Promise<Sides> =>
      new Sides(git, [ours, theirs], (await git.ask(['merge-base', ours, theirs])) ?? ':1', fresh, unmerged)
    const [head, merging] = await Promise.all([commit('HEAD'), commit('MERGE_HEAD')])
    if (head && merging) return between(head, merging, true)
    if (head && unmerged.length) {
      const picked = (await commit('CHERRY_PICK_HEAD')) ?? (await commit('REBASE_HEAD'))
      return new Sides(git, picked ? [head, picked] : null, picked ? `${picked}^` : ':1', true, unmerged)
    }
    const [last, ours, theirs] =
      (await git.ask(['rev-list', '--merges', '--parents', '-1', 'HEAD', '--']))?.split(' ') ?? []
    return ours && theirs ? between(ours, theirs, last === head) : new Sides(git, null, ':1', false, unmerged)
  }

  get known(): boolean {
    return this.commits !== null
  }

  /** A file as one side or their common ancestor had it. */
  async text(side: SideIndex | 'base', file: string): Promise<string | null> {
    const commit = side === 'base' ? this.base : this.commits?.[side]
    const text = commit ? await this.git.ask(['cat-file', 'blob', `${commit}:./${file}`]) : null
    return text === null ? null : `${text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')}\n`
  }

  async files(side: SideIndex, folder: string): Promise<string[]> {
    const commit = this.commits?.[side]
    return commit ? splitNul(await this.git.ask(['ls-tree', '-r', '-z', '--name-only', commit, '--', folder])) : []
  }

  /** A file's lines on each side: from git, or else from the conflict markers in its `present` text. */
  async lines(file: string, present: string): Promise<[string[], string[]]> {
    const parts = splitConflicts(present)
    const of = async (side: SideIndex): Promise<string[]> => {
      if (this.known) return (await this.text(side, file))?.split('\n') ?? []
      return isConflicted(parts) ? sideOf(parts, side) : []
    }
    return Promise.all([of(0), of(1)])
  }

  async provenance(file: string, present: string): Promise<Provenance> {
    const [ours, theirs] = (await this.lines(file, present)).map((lines) => new Set(lines))
    return (line, hunk) => {
      const has = [ours?.has(line), theirs?.has(line)]
      if (hunk !== undefined && has[hunk]) return hunk
      return has[0] && has[1] ? 'both' : has[0] ? 0 : has[1] ? 1 : null
    }
  }
}
