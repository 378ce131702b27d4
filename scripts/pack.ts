// The last step of the main process's build. It joins the modules into one script, which hosts/loader runs with a code
// cache, and it defers each import until its first use. docs/architecture.md, "Start-up", has the rules that follow.
import { createHash } from 'node:crypto'
import { isBuiltin } from 'node:module'
import { build, minifySync, type Plugin, type Rolldown } from 'vite'

type Chunk = Rolldown.OutputChunk

const PACK = 'program.js'
/** The window starts seldom, so its own modules stay out of the script that every command reads. */
const PACKED_ENTRIES = ['cli.js', 'guardian.js', 'worker.js']

/** Each of these is run straight after a package, since it configures that package for all who use it. */
const SETTINGS: Record<string, string> = { '_zod.js': '_shared.issues.js' }

// The forms in which Rolldown writes imports. A form that is not matched stays an ordinary import.
const IMPORT = /^(?:const|let) ([\w$]+) = (require\("([^"]+)"\));\n/gm
const DEFAULT_ADAPTER = /^([\w$]+) = ([\w$.]*__toESM\()\1([^()\n]*\));\n/gm
const COMMONJS_IMPORT = /^(?:var|const) ([\w$]+) = ([\w$.]*__toESM\(require_[\w$]+\.require_[\w$]+\(\), 1\));\n/gm
const BARE_IMPORT = /^require\("\.[^"]+"\);\n/gm
const IMPORT_CALL = /Promise\.resolve\(\)\.then\(\(\) => ((?:[\w$.]*__toESM\()?require\(("\.[^"]+")\))/g

/** A chunk for each of our modules, and one for each package. */
function chunkOf(id: string): string | null {
  const file = id.replaceAll('\\', '/')
  const library = /.*\/node_modules\/@?((?<=@)[^/]+\/[^/]+|[^/]+)/.exec(file)?.[1]
  const name = library ?? /.*\/src\/(?:main\/)?(.+)\.ts$/.exec(file)?.[1]
  return name?.replace(/[^\w-]+/g, '.') ?? null
}

export const PACKED_OUTPUT: Rolldown.OutputOptions = {
  format: 'cjs',
  entryFileNames: '[name].js',
  chunkFileNames: '_[name].js',
  minifyInternalExports: false,
  comments: false,
  // Exports are then plain values, and not getters.
  topLevelVar: false,
  codeSplitting: { groups: [{ name: chunkOf }], includeDependenciesRecursively: false },
}

/** Rolldown's own adapter touches every property. For `process.title`, that aborts Node in a process with no console under Wine. */
const withDefault = (builtIn: string): string => `{ __proto__: ${builtIn}, default: ${builtIn} }`

/** A package that is not bundled is read from the disk, so it still loads with the module that imports it. */
function deferImports({ code, dynamicImports }: Chunk, hasBareImport: boolean): string {
  const adapters = new Map([...code.matchAll(DEFAULT_ADAPTER)].map((found) => [found[1], found]))
  const defer = (variable: string, load: string, name: string): string =>
    `var ${variable} = LOADER.defer(module, () => ${variable} = ${load}, "${name}");\n`
  const deferred = code
    .replace(DEFAULT_ADAPTER, '')
    .replace(IMPORT, (_, variable: string, load: string, name: string) => {
      const [, , before = '', after = ''] = adapters.get(variable) ?? []
      const adapted = before && isBuiltin(name) ? withDefault(load) : before + load + after
      adapters.delete(variable)
      return name.startsWith('.') || isBuiltin(name)
        ? defer(variable, adapted, name)
        : `var ${variable} = ${adapted};\n`
    })
    .replace(COMMONJS_IMPORT, (_, variable: string, load: string) => defer(variable, load, ''))
    // Rolldown leaves one where it has inlined a constant, or followed a re-export.
    .replace(BARE_IMPORT, (line) => (hasBareImport ? line : ''))
    .replace(IMPORT_CALL, 'Promise.resolve().then(() => LOADER.complete($2)).then(() => $1')
  if (adapters.size) throw new Error(`The import of ${[...adapters.keys()].join(', ')} has an unknown form.`)
  return dynamicImports.reduce(
    (text, name) => text.replaceAll(`import("${name}")`, `LOADER.importOutside("${name}")`),
    deferred,
  )
}

/** Every start reads the script, so it is small. It is ASCII, or V8 would keep all of it at two bytes a character. */
function compact(name: string, source: string): string {
  const { code, errors } = minifySync(name, source, {
    compress: false,
    mangle: { keepNames: true },
    codegen: { removeWhitespace: true, asciiOnly: true },
  })
  if (errors.length) throw new Error(`${name}: ${errors[0]?.message}`)
  // What is left is in tagged templates, and each of our tags joins its parts.
  return code.replace(/[^\0-\x7f]/gu, (character) => `\${"\\u{${character.codePointAt(0)?.toString(16)}}"}`)
}

async function buildLoader(): Promise<string> {
  const built = await build({
    configFile: false,
    logLevel: 'warn',
    ssr: { noExternal: true },
    build: {
      ssr: 'src/main/hosts/loader/main.ts',
      target: 'node20',
      write: false,
      rolldownOptions: { output: { format: 'cjs' } },
    },
  })
  return (built as Rolldown.RolldownOutput).output[0].code.replace(
    DEFAULT_ADAPTER,
    (_, variable: string) => `${variable} = ${withDefault(variable)};\n`,
  )
}

export function pack(): Plugin {
  /** The modules that import another for its effect alone. */
  const withBareImport = new Set<string>()
  return {
    name: 'benchgate:pack',
    enforce: 'post',
    transform(code, id) {
      if (/^import ['"]/m.test(code)) withBareImport.add(id)
    },
    async generateBundle(_options, bundle) {
      const chunks = new Map(Object.entries(bundle).filter((each): each is [string, Chunk] => each[1].type === 'chunk'))
      const definitionOf = (chunk: Chunk): string => {
        const body = deferImports(
          chunk,
          chunk.moduleIds.some((id) => withBareImport.has(id)),
        )
        const settings = SETTINGS[chunk.fileName] ? `require("./${SETTINGS[chunk.fileName]}")` : ''
        return compact(
          chunk.fileName,
          `pack["./${chunk.fileName}"] = function (module, exports, require, LOADER, __filename) {\n${body}\n${settings}}`,
        )
      }
      const scriptOf = (held: Chunk[]): string => `"use strict";(pack => {\n${held.map(definitionOf).join('\n')}\n})\n`
      const emit = (fileName: string, source: string): string => this.emitFile({ type: 'asset', fileName, source })

      const packed = new Set(PACKED_ENTRIES)
      for (const name of packed) for (const each of chunks.get(name)?.imports ?? []) packed.add(each)
      const program = scriptOf([...packed].flatMap((name) => chunks.get(name) ?? []))
      const hash = createHash('sha256').update(program).digest('hex')
      for (const [name, chunk] of chunks) {
        delete bundle[name]
        if (!packed.has(name)) emit(`more/${name}`, scriptOf([chunk]))
        if (chunk.isEntry)
          emit(name, `module.exports = require('./loader.js').start('${chunk.name}', __dirname, '${hash}')\n`)
      }
      emit(PACK, program)
      emit('loader.js', await buildLoader())
      emit('package.json', '{ "type": "commonjs" }\n')
    },
  }
}
