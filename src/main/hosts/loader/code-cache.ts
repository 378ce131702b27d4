// V8's compiled form of the program, kept between starts. It is code, so it is kept only where code can be trusted.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { stationHome } from '../../station/home'

const SUM_BYTES = 32

export interface Compiled {
  /** The modules that had run when it was made, and whose functions it therefore holds. */
  modules: string[]
  data: Buffer
}

/**
 * Whoever can write beside the program can change the program too. A read-only install uses the station, which
 * confined code cannot see. Node's own cache would use the temporary folder or `~/.cache`, which it can write.
 */
function* foldersFor(programFolder: string): Generator<string> {
  // A new file would break the signature of a packaged app.
  if (!process.versions.electron) yield path.join(programFolder, 'cache')
  // A relative station would be looked for in the current folder, which may be anybody's project.
  if (process.env.BENCHGATE_HOME && !path.isAbsolute(process.env.BENCHGATE_HOME)) return
  const home = stationHome()
  // Under sudo, the station may be that of a user with fewer rights.
  if (existsSync(home) && statSync(home).uid === (process.getuid?.() ?? 0)) yield path.join(home, 'code')
}

export class CodeCache {
  private readonly name: string

  /** `build` identifies the source. V8 itself compares only its length, and runs a damaged cache unchecked. */
  constructor(
    private readonly programFolder: string,
    use: string,
    private readonly build: string,
  ) {
    this.name = `${use}-${process.platform}-${process.arch}-${process.versions.v8}.bin`
  }

  read(): Compiled | null {
    for (const folder of foldersFor(this.programFolder)) {
      try {
        const stored = readFileSync(path.join(folder, this.name))
        const body = stored.subarray(SUM_BYTES)
        if (!this.sumOf(body).equals(stored.subarray(0, SUM_BYTES))) continue
        const end = body.indexOf(0)
        return { modules: JSON.parse(body.toString('utf8', 0, end)) as string[], data: body.subarray(end + 1) }
      } catch {
        // The program is then compiled from its source.
      }
    }
    return null
  }

  /** Two processes may write at once, or one be killed. What they leave fails its checksum, and is made again. */
  write(make: () => Compiled): void {
    for (const folder of foldersFor(this.programFolder)) {
      try {
        const file = path.join(folder, this.name)
        if (!existsSync(folder)) mkdirSync(folder)
        // Finds out that the folder is read-only before the work is done.
        writeFileSync(file, '', { flag: 'a', mode: 0o644 })
        const { modules, data } = make()
        const list = Buffer.from(JSON.stringify(modules))
        // V8 copies data that does not start at a multiple of 8.
        const body = Buffer.concat([list, Buffer.alloc(7 - (list.length % 8), ' '), Buffer.alloc(1), data])
        return writeFileSync(file, Buffer.concat([this.sumOf(body), body]))
      } catch {
        // The next folder is tried. With none, each start is only slower.
      }
    }
  }

  private sumOf(body: Buffer): Buffer {
    return createHash('sha256').update(`${this.build} ${process.version}\n`).update(body).digest()
  }
}
