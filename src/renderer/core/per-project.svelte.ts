import { SvelteMap } from 'svelte/reactivity'
import { app } from './state.svelte'

/**
 * State that outlasts a visit to another view or project. Each project has its own values, which begin as `initial`.
 * Assign a whole value: a change inside one is not seen.
 */
export function perProject<T extends object>(initial: T): T {
  const values = new SvelteMap<string, unknown>()
  const keyOf = (name: string | symbol): string => `${app.desk?.workspace}\0${String(name)}`
  return new Proxy(initial, {
    get: (_, name) => (values.has(keyOf(name)) ? values.get(keyOf(name)) : Reflect.get(initial, name)),
    set(_, name, value) {
      values.set(keyOf(name), value)
      return true
    },
    deleteProperty(_, name) {
      values.delete(keyOf(name))
      return true
    },
  })
}
