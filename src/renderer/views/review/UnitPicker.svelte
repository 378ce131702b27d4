<script lang="ts">
  import type { Unit } from '../../../shared/model/gate'
  import type { Terms } from './terms.svelte'

  interface Props {
    name: string
    choices: Unit[]
    terms: Terms
    onrefresh: () => void
  }
  let { name, choices, terms, onrefresh }: Props = $props()
  const units = $derived(terms.units)
</script>

<fieldset class="stack tight small">
  <legend>Which unit is {name}?</legend>
  {#each choices as unit (unit.key)}
    <label class="check">
      <input
        type="radio"
        name="unit-{name}"
        checked={units[name] === unit.key}
        onchange={() => (units[name] = unit.key)}
      />
      <span class="grow">
        {unit.label}
        <code class="muted">{[unit.path, unit.id, unit.serialNumber].filter(Boolean).join(' · ')}</code>
        {#if unit.ambiguous}
          <strong>
            Another unit looks the same, so this one is known by its socket ({unit.position ?? unit.path}).
          </strong>
        {/if}
      </span>
    </label>
  {:else}
    <p>Nothing that fits is plugged in. Plug it in, then look again.</p>
  {/each}
  <p><button class="link" onclick={onrefresh}>Look again</button></p>
</fieldset>
