import type { Problem } from '../../../shared/model/workspace'
import { type Doc, perDoc } from '../markdown/document'
import { isFull, keptPerDoc } from '../markdown/full-files'
import { isMarkdown, type Link, linksIn } from '../markdown/links'
import { loadDoc, problem } from '../markdown/load'
import { fold, resolveInside } from '../../system/paths'
import { layoutOf } from '../reading/records'

/** A record's id counts as an anchor even where its heading has a title, since the record is plainly meant. */
const anchorsIn = keptPerDoc('anchors', (doc): string[] => {
  const explicit = doc.lines.join('\n').matchAll(/<\w+ [^<>]*?\b(?:id|name)=["']?([^"'\s<>]+)|\{#([\w-]+)\}/g)
  const anchors = [
    ...doc.headings.map(({ slug }) => slug),
    ...layoutOf(doc).entries.flatMap(({ ids }) => ids),
    ...[...explicit].map((match) => match[1] ?? match[2] ?? ''),
  ]
  return anchors.map(fold)
})
const anchorsOf = perDoc((doc) => new Set(anchorsIn(doc)))

const isToRun = ({ file }: Link): boolean => file.startsWith('outputs/runs/')
const linksToRuns = keptPerDoc('links-to-runs', (doc) => linksIn(doc).filter((link) => !link.bare && isToRun(link)))
const otherLinks = keptPerDoc('other-links', (doc) => linksIn(doc).filter((link) => !link.bare && !isToRun(link)))

function once<T>(find: (file: string) => Promise<T>): (file: string) => Promise<T> {
  const known = new Map<string, Promise<T>>()
  return (file) => {
    const found = known.get(file) ?? find(file)
    known.set(file, found)
    return found
  }
}

/** Only with `everyRun` are a full file's links to the files of runs followed, of which there may be many thousands. */
export async function checkLinks(
  root: string,
  docs: Doc[],
  removed: ReadonlySet<string>,
  everyRun: boolean,
): Promise<Problem[]> {
  const load = once((file) => loadDoc(root, file, []))
  const locate = once((file) =>
    resolveInside(root, file).then(
      (real) => (real ? 'inside' : 'absent'),
      () => 'outside',
    ),
  )
  const faultOf = async (doc: Doc, { file, href, anchor, line }: Link): Promise<Problem[]> => {
    if (removed.has(file) || removed.has(anchor.toUpperCase())) return []
    const place = await locate(file)
    if (place === 'outside') {
      return [
        problem('warning', 'outside-link', doc, line, `The link to ${href} leaves the workspace, and is not followed.`),
      ]
    }
    if (place === 'absent') return [problem('error', 'broken-link', doc, line, `The link to ${href} leads to no file.`)]
    const target = isMarkdown(file) && !/^(L\d+(-L\d+)?|top)?$/.test(anchor) && (await load(file))
    if (!target || anchorsOf(target).has(fold(anchor))) return []
    return [problem('error', 'broken-link', doc, line, `${target.file} has no heading for the link to ${href}.`)]
  }
  const problems: Problem[] = []
  for (const doc of docs) {
    const links = [...otherLinks(doc), ...(everyRun || !isFull(doc) ? linksToRuns(doc) : [])]
    for (const faults of await Promise.all(links.map((link) => faultOf(doc, link)))) problems.push(...faults)
  }
  return problems
}
