import { parse } from 'yaml'
import { z } from 'zod'
import type { Repo } from '../../repo'

/** Whether GitHub Actions is going to run for a pull request. */
export type CiForecast = 'sure' | 'maybe' | 'no'

const filters = z.record(z.string(), z.unknown())
const workflow = z.object({
  on: z.union([
    z.string().transform((event) => [event]),
    z.array(z.string()),
    z.record(z.string(), filters.nullable().catch({})),
  ]),
})

/** Only GitHub can evaluate a filter, so any filter but one that names the base gives `maybe`. */
export function forecastOf(text: string, base: string): CiForecast {
  let on: z.infer<typeof workflow>['on']
  try {
    on = workflow.parse(parse(text)).on
  } catch {
    return 'maybe'
  }
  const events = Array.isArray(on) ? Object.fromEntries(on.map((event) => [event, null])) : on
  const [pull, push] = [events.pull_request, events.push]
  const { branches = base, ...others } = pull ?? {}
  if (push === null || (pull !== undefined && [branches].flat().includes(base) && Object.keys(others).length === 0))
    return 'sure'
  return pull === undefined && push === undefined ? 'no' : 'maybe'
}

/** The base's workflows count too, so that a branch cannot get past CI by removing it. */
export async function forecastFor(repo: Repo, revisions: string[], base: string): Promise<CiForecast> {
  const blobs = new Set<string>()
  for (const revision of revisions) {
    const listing = await repo.run(['ls-tree', '--full-tree', revision, '.github/workflows/'])
    for (const [, blob = ''] of listing.matchAll(/^\d+ blob (\w+)\t.*\.ya?ml$/gm)) blobs.add(blob)
  }
  const outlooks: CiForecast[] = []
  for (const blob of blobs) outlooks.push(forecastOf(await repo.run(['cat-file', 'blob', blob]), base))
  return (['sure', 'maybe'] as const).find((each) => outlooks.includes(each)) ?? 'no'
}
