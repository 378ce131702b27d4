import type { ExportFormat, Scope } from '../../../shared/model/export'
import type { Dossier, ExportFile } from './dossier'

interface Format {
  /** Its file, or the folder of its files. */
  name: string
  /** What it holds when no scope is named, if that is not the runs that count. */
  usually?: Scope
  write(dossier: Dossier): Promise<string | AsyncIterable<ExportFile>>
}

/** Each writer is loaded when it is first wanted. */
export const FORMATS: Record<ExportFormat, Format> = {
  html: { name: 'report.html', write: async (dossier) => (await import('./report')).htmlReport(dossier) },
  csv: {
    name: 'readings.csv',
    // Scripts pick their own rows from it.
    usually: { of: 'all' },
    write: async (dossier) => (await import('./readings')).exportedReadings(dossier),
  },
  junit: { name: 'junit.xml', write: async (dossier) => (await import('./junit')).junitReport(dossier) },
  openhtf: { name: 'openhtf', write: async (dossier) => (await import('./openhtf')).openHtfRecords(dossier) },
  units: { name: 'units.csv', write: async ({ lot }) => (await import('../lots/csv')).unitsCsv(lot) },
}
