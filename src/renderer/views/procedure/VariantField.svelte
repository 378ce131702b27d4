<script lang="ts">
  interface Props {
    variants: string[]
    value: string
    disabled?: boolean
  }
  let { variants, value = $bindable(), disabled = false }: Props = $props()
</script>

{#if variants.length}
  <label class="field">
    <span>Variant</span>
    <select
      class="large"
      {disabled}
      bind:value={() => (variants.includes(value) ? value : ''), (picked) => (value = picked)}
    >
      <option value="" disabled>Pick one</option>
      {#each variants as name (name)}<option value={name}>{name}</option>{/each}
    </select>
  </label>
{/if}

<style>
  select {
    min-width: 7rem;
    max-width: 12rem;
  }
</style>
