import picomatch from 'picomatch'
import type { Place, Resource } from './coordinator'
import type { Update, WirePlace, WireResource } from './wire'

type Path = WireResource['path']

/** As Python's fnmatch, which labgrid uses: only `*`, `?` and `[...]` are special. */
function fits(name: string, pattern: string): boolean {
  if (!/[*?[]/.test(pattern)) return name === pattern
  const escaped = pattern.replace(/[\\(){}|+@^$"]/g, '\\$&')
  return pattern === '*' || picomatch.isMatch(name, escaped, { dot: true, nonegate: true, posix: true, windows: false })
}

const matchOf = (place: WirePlace, { path, cls }: WireResource): WirePlace['matches'][number] | undefined =>
  place.matches.find(
    (match) =>
      fits(path.exporter, match.exporter) &&
      fits(path.group, match.group) &&
      fits(cls, match.cls) &&
      (!match.name || fits(path.name, match.name)),
  )

const keyOf = ({ exporter, group, name }: Path): string => `${exporter}/${group}/${name}`
const byName = (a: { name: string }, b: { name: string }): number => a.name.localeCompare(b.name, 'en')

/** The coordinator's places and resources, as its updates have told them. */
export class Inventory {
  private readonly known = new Map<string, WirePlace>()
  private readonly offered = new Map<string, WireResource>()
  private view: Place[] | null = null

  apply({ place, placeGone, resource, resourceGone }: Update): void {
    if (place) this.known.set(place.name, place)
    if (placeGone) this.known.delete(placeGone)
    if (resource) this.offered.set(keyOf(resource.path), resource)
    if (resourceGone) this.offered.delete(keyOf(resourceGone))
    this.view = null
  }

  get places(): Place[] {
    return (this.view ??= [...this.known.values()].sort(byName).map((place) => ({
      name: place.name,
      aliases: place.aliases,
      comment: place.comment,
      tags: place.tags,
      holder: place.holder || null,
      reserved: place.token !== '',
      resources: this.resourcesOf(place),
    })))
  }

  /** The place that is set aside for a reservation. */
  reservedFor(token: string): WirePlace | undefined {
    return [...this.known.values()].find((place) => place.token === token)
  }

  private resourcesOf(place: WirePlace): Resource[] {
    const resources = place.holder
      ? place.held.map((path) => this.heldResource(path))
      : [...this.offered.values()].filter((resource) => matchOf(place, resource))
    return resources
      .map((resource) => ({
        name: matchOf(place, resource)?.rename || resource.path.name,
        cls: resource.cls,
        params: resource.params,
        available: resource.available,
        acquired: resource.place !== '',
      }))
      .sort(byName)
  }

  /** A place keeps a resource whose exporter has gone. */
  private heldResource(held: string): WireResource {
    const [exporter = '', group = '', cls = '', ...name] = held.split('/')
    const path = { exporter, group, name: name.join('/') }
    return this.offered.get(keyOf(path)) ?? { path, cls, params: {}, place: '', available: false }
  }
}
