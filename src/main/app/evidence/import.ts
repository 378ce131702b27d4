import type { Params, Results } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { isTable, LEFT_OUT, leftOutWords, type TableReading } from '../../../shared/model/table'
import { runFolder, saveArtifact } from '../../evidence/artifacts'
import { recordEvidence } from '../../evidence/record-evidence'
import { newRunId } from '../../evidence/run-id'
import { type Fields, fileLinks } from '../../evidence/run-record'
import { writableInside } from '../../system/paths'
import type { Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { IMPORT_FILE, importText } from '../core/import-options'
import { dropUpload } from '../core/uploads'
import { keepOffer, pageOfOffer, previewOffer } from './offered'

const MAX_NAME_CHARS = 80

/** A name that every system can hold, and that is charted. */
function storedName(name: string): string {
  const safe = [...name.normalize('NFC').replace(/[^\p{L}\p{N}._-]+/gu, '_')].slice(-MAX_NAME_CHARS).join('')
  return safe.replace(/^(?=\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, '_') + (isTable(safe) ? '' : '.csv')
}

function tableOf({ columns }: TableReading): { head: string[]; rows: string[][] } {
  const omits = columns.some(({ leftOut }) => leftOut)
  const rows = columns.map(({ name, unit, statistics: found, leftOut }) => [
    name,
    unit,
    ...(found ? [found.count, found.min, Number(found.mean.toPrecision(6)), found.max] : [0, '', '', '']).map(String),
    ...(omits ? [leftOutWords(leftOut)] : []),
  ])
  return { head: ['Column', 'Unit', 'Values', 'Min', 'Mean', 'Max', ...(omits ? [LEFT_OUT] : [])], rows }
}

function requirementOf(core: Core, wanted: string): Promise<string> {
  return core.change(async ({ workspace }) => {
    const known = workspace.reading.requirements.map(({ id }) => id)
    const requirement = known.find((id) => id.toLowerCase() === wanted.toLowerCase())
    if (requirement) return requirement
    const next = known.length ? `Name one of ${known.join(', ')}.` : 'List it in STATE.md first.'
    throw new BenchError('input', `There is no requirement ${wanted}.`, next)
  })
}

/** Keeps a file from elsewhere as evidence. Benchgate did not see it measured, so it settles no requirement. */
async function importTable(core: Core, params: Params<'evidence.import'>): Promise<Results['evidence.import']> {
  const { operator, note, requirement: wanted, ...offer } = params
  const { name, options = {} } = offer
  const requirement = wanted && (await requirementOf(core, wanted))
  const [now, file, { root }] = [new Date(), storedName(name), core.site]
  const folder = `${newRunId(now)}-import`
  const path = `${runFolder(folder)}/${file}`
  // A long file takes a while, which other changes need not wait for.
  const reading = await keepOffer(offer, await writableInside(root, path))
  return core.change(async () => {
    const files = [path, await saveArtifact(root, folder, IMPORT_FILE, importText(file, options))]
    const settings = Object.entries({ format: reading.format, ...options }).flatMap(([key, value]) =>
      value ? `${key} ${value}` : [],
    )
    const fields: Fields = [
      ['Date', now.toISOString()],
      ['Kind / scope', 'human report (imported)'],
      ['Requirements / test', requirement ?? 'none'],
      ['Claim', note ?? `Imported ${name}`],
      [
        'Method',
        [
          'Imported from ',
          { code: name },
          ` by ${operator}${settings.length ? `, read with ${settings.join(', ')}` : ''}`,
        ],
      ],
      ['Result', `Nothing was judged. Rows: ${reading.rows}${reading.startedAt ? `, from ${reading.startedAt}` : ''}.`],
      ['Artifacts / references', fileLinks(files)],
      [
        'Limitations',
        [
          'Human-reported: Benchgate did not take these readings, and they change no requirement.',
          ...reading.notes,
        ].join(' '),
      ],
    ]
    const evidence = await recordEvidence(root, core.ledger, { fields, table: tableOf(reading) }, files)
    await core.ledger.publish()
    await core.refresh()
    return { ...reading, evidence, path }
  })
}

type ImportCall = `evidence.${'preview' | 'previewRows' | 'import'}` | 'workspace.dropUpload'

export const IMPORT_HANDLERS: Handlers<ImportCall, { core: Core }> = {
  'evidence.preview': (_, offer) => previewOffer(offer),
  'evidence.previewRows': (_, params) => pageOfOffer(params),
  'evidence.import': ({ core }, params) => importTable(core, params),
  'workspace.dropUpload': (_, { upload }) => dropUpload(upload),
}
