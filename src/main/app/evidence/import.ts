import type { Params, Results, Upload } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { isTable, type TableOptions, type TableReading } from '../../../shared/model/table'
import { saveArtifact } from '../../evidence/artifacts'
import { type Fields, fileLinks } from '../../evidence/run-record'
import { recordEvidence } from '../../evidence/record-evidence'
import { inWorker } from '../../system/worker'
import type { Core } from '../core/core'
import { IMPORT_FILE, importText } from '../core/import-options'
import { bytesOf } from '../core/parcels'
import { newRunId } from '../../evidence/run-id'

const MAX_NAME_CHARS = 80

export async function describeTable(name: string, bytes: Uint8Array, options?: TableOptions): Promise<TableReading> {
  const { readTable } = await import('../../capture/table/table')
  return (await readTable(name, bytes, options)).describe()
}

const worker = inWorker({
  previewTable: ({ name, options, ...upload }: Params<'evidence.preview'>) =>
    describeTable(name, bytesOf(upload), options),
  /** Gives the bytes back in shared memory, which passes between the threads without a copy. */
  async receiveTable(name: string, upload: Upload, options: TableOptions) {
    const bytes = bytesOf(upload)
    const shared = new SharedArrayBuffer(bytes.length)
    bytes.copy(Buffer.from(shared))
    return { reading: await describeTable(name, bytes, options), shared }
  },
})

/** A name that every system can hold, and that is charted. */
function storedName(name: string): string {
  const safe = [...name.normalize('NFC').replace(/[^\p{L}\p{N}._-]+/gu, '_')].slice(-MAX_NAME_CHARS).join('')
  return safe.replace(/^(?=\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, '_') + (isTable(safe) ? '' : '.csv')
}

function tableOf({ columns }: TableReading): { head: string[]; rows: string[][] } {
  const rows = columns.map(({ name, unit, statistics: found }) => [
    name,
    unit,
    ...(found ? [found.count, found.min, Number(found.mean.toPrecision(6)), found.max] : [0, '', '', '']).map(String),
  ])
  return { head: ['Column', 'Unit', 'Values', 'Min', 'Mean', 'Max'], rows }
}

export const previewImport = worker.previewTable

/** Keeps a file from elsewhere as evidence. Benchgate did not see it measured, so it settles no requirement. */
export async function importTable(core: Core, params: Params<'evidence.import'>): Promise<Results['evidence.import']> {
  const { name, base64, earlier, options = {}, operator, note } = params
  const { reading, shared } = await worker.receiveTable(name, { base64, earlier }, options)
  return core.change(async ({ workspace }) => {
    const known = workspace.reading.requirements.map(({ id }) => id)
    const requirement = known.find((id) => id.toLowerCase() === params.requirement?.toLowerCase())
    if (params.requirement && !requirement) {
      const next = known.length ? `Name one of ${known.join(', ')}.` : 'List it in STATE.md first.'
      throw new BenchError('input', `There is no requirement ${params.requirement}.`, next)
    }
    const [now, file, { root }] = [new Date(), storedName(name), core.site]
    const folder = `${newRunId(now)}-import`
    const path = await saveArtifact(root, folder, file, Buffer.from(shared))
    const files = [path, await saveArtifact(root, folder, IMPORT_FILE, importText(file, options))]
    const settings = Object.entries(options).map(([key, value]) => `${key} ${value}`)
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
