/** In the built program, hosts/loader gives each module this. */
declare const LOADER: { complete(): void } | undefined

/** The built program runs a module at its first use. This runs all that are left, so that none is first run in a Stop. */
export function loadDeferred(): void {
  if (typeof LOADER !== 'undefined') LOADER.complete()
}
