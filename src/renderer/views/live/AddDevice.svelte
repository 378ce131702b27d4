<script lang="ts">
  import { untrack } from 'svelte'
  import type { Identification } from '../../../shared/model/inquiry'
  import { CONNECTION_KINDS, type ConnectionKind, type LiveUnit } from '../../../shared/model/live'
  import { nav } from '../../core/navigation.svelte'
  import { app } from '../../core/state.svelte'
  import { Query, Task } from '../../core/task.svelte'
  import Dialog from '../../ui/Dialog.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import { CONNECTIONS } from './connections'
  import Identify from './Identify.svelte'
  import ProfilePicker from './ProfilePicker.svelte'

  const props: { unit: LiveUnit | null; onclose: () => void } = $props()
  const { unit, onclose } = untrack(() => ({ ...props }))

  const task = new Task()
  const choices = new Query(() => app.call('live.profiles', {}))
  let name = $state('')
  let kind = $state<ConnectionKind>(CONNECTION_KINDS.find((each) => each === unit?.transport) ?? 'serial')
  let reference = $state('')
  let description = $state('')
  let harmless = $state(false)
  const typed = $state<Record<string, string>>({ ...unit?.selector })
  const params = $state<Record<string, string>>({})
  const limits = $state<Record<string, string>>({})

  const profiles = $derived(choices.value?.profiles ?? [])
  const profile = $derived(kind === 'external' ? undefined : profiles.find((each) => each.reference === reference))
  let model = $derived(profile?.simulator ?? '')
  const models = $derived(new Set([profile?.simulator ?? [], choices.value?.simulators ?? []].flat()))
  const { fields } = $derived(CONNECTIONS[kind])

  const pick = (from: Record<string, string>, keys: string[]): Record<string, string> =>
    Object.fromEntries(keys.map((key) => [key, from[key] ?? '']))

  /** The last identification, whose connection may have keys that the form has no field for. */
  let found = $state.raw<Identification['found']>(null)
  const keys = $derived([
    ...fields.map(({ key }) => key),
    ...Object.keys(unit?.selector ?? {}),
    ...Object.keys(found?.kind === kind ? found.connection : {}),
  ])

  function onfound(given: NonNullable<Identification['found']>): void {
    found = given
    kind = given.kind
    Object.assign(typed, given.connection)
    reference = given.profile ?? reference
  }

  function onsubmit(): void {
    void task.run(async () => {
      await app.call('live.add', {
        name,
        kind,
        profile: profile?.reference,
        safe: harmless && !profile ? 'none' : undefined,
        connection: kind === 'simulator' ? model : kind === 'external' ? description : pick(typed, keys),
        params: pick(params, Object.keys(profile?.params ?? {})),
        limits: pick(limits, profile?.settings.map((setting) => setting.name) ?? []),
      })
      nav.device = name.trim()
      onclose()
    })
  }
</script>

<Dialog title={unit ? `Add ${unit.label}` : 'Add a device'} {onclose}>
  <form class="stack" {onsubmit}>
    <div class="pairs">
      <label class="field">
        <span>Name</span><input required placeholder="e.g. psu" spellcheck="false" bind:value={name} data-initial />
      </label>
      <label class="field">
        <span>Connection</span>
        <select disabled={unit !== null} bind:value={kind}>
          {#each CONNECTION_KINDS as each (each)}<option value={each}>{CONNECTIONS[each].label}</option>{/each}
        </select>
      </label>
    </div>
    {#if fields.length}
      <div class="pairs thirds">
        {#each fields as { key, label, example, required, wide } (key)}
          <label class={['field', { wide }]}>
            <span>{label}</span>
            <input {required} placeholder={example && `e.g. ${example}`} spellcheck="false" bind:value={typed[key]} />
          </label>
        {/each}
      </div>
      {#if fields.some(({ key }) => key === 'id') && !unit}
        <p class="small muted">Give what you know. If that does not settle the unit, you pick it when you approve.</p>
      {/if}
      {#if kind !== 'hid'}<Identify {kind} connection={pick(typed, keys)} {onfound} />{/if}
    {/if}
    {#if kind === 'external'}
      <label class="field"><span>What it is (optional)</span><input bind:value={description} /></label>
    {:else}
      <ProfilePicker {profiles} bind:reference />
    {/if}
    <div class="pairs thirds">
      {#if kind === 'simulator'}
        <label class="field">
          <span>Model</span>
          <select required bind:value={model}>
            {#each models as each (each)}<option>{each}</option>{/each}
          </select>
        </label>
      {/if}
      {#each Object.entries(profile?.params ?? {}) as [key, preset] (key)}
        <label class="field">
          <span>{key}</span><input required={!preset} placeholder={preset} bind:value={params[key]} />
        </label>
      {/each}
      {#each profile?.settings ?? [] as setting (setting.name)}
        <label class="field">
          <span>Limit of {setting.name}</span>
          <input placeholder="e.g. 0 to 5 {setting.unit}" bind:value={limits[setting.name]} />
        </label>
      {/each}
    </div>
    {#if !profile}
      <label class="check">
        <input type="checkbox" bind:checked={harmless} />It needs nothing done to make it safe, so do not ask me after
        each use
      </label>
    {/if}
    <FailureNotice failure={task.failure ?? choices.failure} />
    <div class="row">
      <button class="primary" disabled={task.busy}>Add to bench.yaml</button>
      <span class="small muted">This changes the candidate, so you approve it next.</span>
    </div>
  </form>
</Dialog>

<style>
  .pairs {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    align-items: end;
    gap: 0.6rem 0.75rem;
  }
  .thirds {
    grid-template-columns: repeat(3, minmax(0, 1fr));
  }
  .wide {
    grid-column: 1 / -1;
  }
  .pairs:not(:has(label)) {
    display: none;
  }
</style>
