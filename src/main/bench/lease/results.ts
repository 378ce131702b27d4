import { lstat, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { listSome } from '../../../shared/words'
import { everyFile, matcher } from '../../system/walk'
import { copy, ifPresent } from '../../system/files'
import { isReport, MAY_BE_REPORT } from '../reported/reports'
import { doubtOfTable } from '../reported/tables'

export const MAX_RESULT_FILES = 1000

const RESULTS = ['**/*.csv', '**/*.json']
const RUNS = 'outputs/runs'
const OWN = /^(records|outputs\/runs)\//i

export interface Collected {
  /** All that the lease's folder holds, from the workspace's root, and how many more were left out. */
  files: string[]
  left: number
  /** The test reports among them, and how many more were left out. */
  reports: string[]
  reportsLeft: number
  /** Where in the workspace it wrote reports. */
  written: string[]
  /** What its own tables say against a pass. */
  doubts: string[]
}

/** Finds what a command wrote, by comparing with what was there before it. An older file is not its result. */
export class Results {
  private constructor(
    private readonly root: string,
    private readonly matches: (file: string) => boolean,
    private readonly before: Map<string, string>,
  ) {}

  /** With no patterns given, any CSV or JSON file in the workspace is a result. A test report always is. */
  static async watch(root: string, patterns: string[] | null): Promise<Results> {
    const matches = matcher(patterns ?? RESULTS)
    return new Results(root, matches, await stamps(root, watched(matches), RUNS))
  }

  /**
   * Copies the results into a folder of the run, and lists all that the folder then holds. Links are left out. In a
   * workspace that is `shared` with other commands, what has changed may be theirs.
   */
  async collect(folder: string, shared: boolean = false): Promise<Collected> {
    const { root, matches, before } = this
    const target = path.join(root, folder)
    if (!(await ifPresent(lstat(target)))?.isDirectory())
      return { files: [], left: 0, reports: [], reportsLeft: 0, written: [], doubts: [] }
    const changed = [...(await stamps(root, watched(matches), RUNS))].flatMap(([file, stamp]) =>
      before.get(file) === stamp ? [] : file,
    )
    const [inFolder, written] = [
      await reportsAmong(root, await filesIn(root, folder)),
      await reportsAmong(root, changed),
    ]
    // A failure in a report must not be crowded out by other files.
    const results = [...new Set([...written, ...changed.filter((file) => matches(file))])]
    const wanted = shared ? [] : results
    const copyOf = (file: string): string => `${folder}/workspace/${file}`
    for (const file of wanted.slice(0, MAX_RESULT_FILES)) {
      await mkdir(path.dirname(path.join(root, copyOf(file))), { recursive: true })
      await copy(path.join(root, file), path.join(root, copyOf(file)))
    }
    const allReports = [...inFolder, ...(shared ? [] : written.map(copyOf))]
    const reports = allReports.slice(0, MAX_RESULT_FILES)
    const held = await filesIn(root, folder)
    const files = [...new Set([...reports, ...held])].slice(0, MAX_RESULT_FILES).sort()
    const left = Math.max(0, wanted.length - MAX_RESULT_FILES) + held.length - files.length
    return {
      files,
      left,
      reports,
      reportsLeft: allReports.length - reports.length,
      written,
      doubts: [...(shared && results.length ? [whoseIs(results)] : []), ...(await this.doubtsOf(files, copyOf('')))],
    }
  }

  /** `copies` is the folder that holds those from the workspace. */
  private async doubtsOf(files: string[], copies: string): Promise<string[]> {
    const doubts: string[] = []
    for (const file of files.filter((each) => /(?<!-traffic)\.csv$/i.test(each))) {
      const stamp = file.startsWith(copies) ? this.before.get(file.slice(copies.length)) : undefined
      const doubt = await doubtOfTable(path.join(this.root, file), parseInt(stamp ?? '0'))
      if (doubt) doubts.push(doubt)
    }
    return doubts
  }
}

const whoseIs = (files: string[]): string =>
  `${listSome(files, 3)} changed in the workspace, which the places share, so it is not known whose result that is. Have the command write to the folder that BENCHGATE_OUT names.`

const watched =
  (matches: (file: string) => boolean) =>
  (file: string): boolean =>
    (matches(file) || MAY_BE_REPORT.test(file)) && !OWN.test(file)

async function reportsAmong(root: string, files: string[]): Promise<string[]> {
  const reports: string[] = []
  for (const file of files) if (await ifPresent(isReport(path.join(root, file)))) reports.push(file)
  return reports
}

/** The plain files in a lease's folder, by their paths from the workspace's root. */
export async function filesIn(root: string, folder: string): Promise<string[]> {
  const target = path.join(root, folder)
  if (!(await ifPresent(lstat(target)))?.isDirectory()) return []
  return [...(await stamps(target, () => true)).keys()].sort().map((file) => `${folder}/${file}`)
}

async function stamps(root: string, wanted: (file: string) => boolean, except?: string): Promise<Map<string, string>> {
  const found = new Map<string, string>()
  for (const file of (await everyFile(root, except)).filter(wanted)) {
    const entry = await ifPresent(lstat(path.join(root, file)))
    if (entry?.isFile()) found.set(file, `${entry.size} ${entry.mtimeMs} ${entry.ino}`)
  }
  return found
}
