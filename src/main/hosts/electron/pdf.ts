import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, BrowserWindow, dialog, session } from 'electron'
import { BenchError } from '../../../shared/errors'
import type { Paper } from '../../../shared/model/export'
import { writeAtomic } from '../../system/files'
import { HeldError } from '../../system/held'

/** Chromium fills in the elements of these classes, as text. */
const FOOTER = `<div style="display:flex;gap:3em;width:100%;margin:0 11mm;font:6pt sans-serif;color:#566072">
<span class="title" style="flex:1"></span><span>Page <span class="pageNumber"></span> of <span class="totalPages"></span></span></div>`

let printed = 0

/** Lays the report out in a hidden window that runs no script, has no bridge, and can load nothing else. */
async function print(report: string, paper: Paper): Promise<Buffer> {
  const address = pathToFileURL(report).href
  const isolated = session.fromPartition(`report-${++printed}`)
  isolated.setPermissionRequestHandler((_contents, _permission, answer) => answer(false))
  let requests = 0
  isolated.webRequest.onBeforeRequest(({ url }, answer) =>
    answer({ cancel: !url.startsWith('data:') && ++requests > 1 }),
  )
  const hidden = new BrowserWindow({
    show: false,
    webPreferences: { session: isolated, sandbox: true, javascript: false, spellcheck: false },
  })
  try {
    await hidden.loadURL(address)
    return await hidden.webContents.printToPDF({
      pageSize: paper,
      printBackground: true,
      displayHeaderFooter: true,
      headerTemplate: '<span></span>',
      footerTemplate: FOOTER,
    })
  } finally {
    hidden.destroy()
  }
}

/** Asks where, and saves the report there as a PDF. Null if the operator cancels. */
export async function savePdf(window: BrowserWindow, report: string, paper: Paper): Promise<string | null> {
  const scope = path.basename(path.dirname(report))
  const { filePath } = await dialog.showSaveDialog(window, {
    title: 'Save the report as PDF',
    defaultPath: path.join(app.getPath('documents'), scope === 'export' ? 'report.pdf' : `report-${scope}.pdf`),
    filters: [{ name: 'PDF', extensions: ['pdf'] }],
  })
  if (!filePath) return null
  const pdf = await print(report, paper)
  await writeAtomic(filePath, pdf).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof HeldError) throw error
    throw new BenchError('input', `${filePath} cannot be written (${error.code}).`, 'Pick another place.')
  })
  return filePath
}
