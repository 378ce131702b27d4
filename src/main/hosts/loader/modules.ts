// The modules of the built program. Each is run when one of its exports is first used.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { Script } from 'node:vm'

export type Exports = Record<PropertyKey, unknown>

interface Module {
  exports: Exports
  /** Its imports that `complete` has yet to load. */
  deferred: { name: string; load(): Exports }[]
}

type Factory = (module: Module, exports: Exports, require: Modules['require'], loader: Modules, file: string) => void

const isOwn = (name: string): boolean => name.startsWith('./')

/** The build writes ASCII alone, and Latin-1 needs no decoding. */
export const compile = (file: string, cachedData?: Buffer): Script =>
  new Script(readFileSync(file, 'latin1'), { filename: file, cachedData })

/** The code that scripts/pack.ts writes knows this as `LOADER`. */
export class Modules {
  readonly loaded = new Map<string, Module>()
  private readonly factories: Record<string, Factory> = {}
  private readonly requireOutside: NodeJS.Require

  /** `file` is the main script. What only some commands import is in scripts of its own, in `more` beside it. */
  constructor(private readonly file: string) {
    this.requireOutside = createRequire(file)
  }

  /** Takes in a script's modules without running them, and gives the names of all that are known. */
  define(script: Script): string[] {
    ;(script.runInThisContext() as (factories: Modules['factories']) => void)(this.factories)
    return Object.keys(this.factories)
  }

  readonly require = (name: string): Exports => {
    if (!isOwn(name)) return this.requireOutside(name) as Exports
    const known = this.loaded.get(name)
    if (known) return known.exports
    if (!this.factories[name]) this.define(compile(path.join(this.file, '..', 'more', name)))
    const module: Module = { exports: {}, deferred: [] }
    this.loaded.set(name, module)
    try {
      ;(this.factories[name] as Factory)(module, module.exports, this.require, this, this.file)
    } catch (error) {
      this.loaded.delete(name)
      throw error
    }
    return module.exports
  }

  /** Stands in for an import until its first use. `load` then puts the real one into the importer's variable. */
  defer(importer: Module, load: () => Exports, name: string): Exports {
    importer.deferred.push({ name, load })
    return new Proxy({}, { get: (_, key) => load()[key] })
  }

  /** Runs a module and all that it imports, as `import()` does. With no name, it does so for all that have run. */
  complete(name?: string): void {
    if (name === undefined) return this.loaded.forEach((_, each) => this.complete(each))
    this.require(name)
    for (const each of this.loaded.get(name)?.deferred.splice(0) ?? []) {
      each.load()
      if (isOwn(each.name)) this.complete(each.name)
    }
  }

  /** Code that comes from a cache cannot call `import()` itself. */
  importOutside(name: string): Promise<unknown> {
    return import(name)
  }
}
