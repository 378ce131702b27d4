<script lang="ts">
  import { describeHolder, describeTags, type ListedPlace } from '../../../shared/model/places'
  import { capitalise } from '../../core/format'
  import Tag from '../../ui/Tag.svelte'
  import { form } from './form.svelte'

  let { places, readsSerial, disabled }: { places: ListedPlace[]; readsSerial: boolean; disabled: boolean } = $props()

  const chosen = $derived(places.filter((place) => place.chosen).map(({ name }) => name))
  const pick = (names: string[], on: boolean): string[] =>
    (form.picked = [...form.picked.filter((each) => !names.includes(each)), ...(on ? names : [])])
</script>

{#if places.length === 0}
  <p class="muted">The coordinator has no place. Create one with labgrid-client.</p>
{:else}
  <table class="steady">
    <thead>
      <tr>
        <th scope="col">
          <label class="check">
            <input
              type="checkbox"
              aria-label="All places"
              disabled={disabled || chosen.length === 0}
              bind:checked={
                () => chosen.length > 0 && chosen.every((name) => form.picked.includes(name)), (on) => pick(chosen, on)
              }
            />Place
          </label>
        </th>
        <th scope="col">Who has it</th>
        <th scope="col">Tags</th>
        <th scope="col">Resources</th>
        <th scope="col">Serial number</th>
      </tr>
    </thead>
    <tbody>
      {#each places.toSorted((a, b) => Number(b.chosen) - Number(a.chosen)) as place (place.name)}
        {const { name } = $derived(place)}
        <tr class={{ muted: !place.chosen }}>
          <th scope="row" title={place.comment}>
            <label class="check">
              <input
                type="checkbox"
                disabled={disabled || !place.chosen}
                bind:checked={() => place.chosen && form.picked.includes(name), (on) => pick([name], on)}
              />{name}
            </label>
          </th>
          <td class="holder">{capitalise(describeHolder(place))}</td>
          <td class="small">{describeTags(place.tags)}</td>
          <td class="small">
            {place.resources.flatMap((each) => (each.available ? each.name : [])).join(', ')}
            {#each place.resources.filter(({ available }) => !available) as missing, at (at)}
              <Tag tone="warn">{missing.name} is not available</Tag>
            {/each}
          </td>
          <td>
            {#if !place.chosen}
              <span class="small">Does not fit bench.yaml</span>
            {:else if form.picked.includes(name)}
              <input
                class="mono"
                maxlength="200"
                spellcheck="false"
                aria-label="Serial number at {name}"
                placeholder={readsSerial ? 'Read from the board' : ''}
                {disabled}
                bind:value={
                  () => form.serials[name] ?? '', (text) => (form.serials = { ...form.serials, [name]: text })
                }
              />
            {/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
{/if}

<style>
  .holder {
    width: 30%;
  }

  td:last-child {
    width: 16rem;
  }
</style>
