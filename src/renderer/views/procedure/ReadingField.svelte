<script lang="ts">
  import { app } from '../../core/state.svelte'
  import Status from '../../ui/Status.svelte'
  import { readTyped, type Wanted } from './typed'

  let { wanted, text = $bindable() }: { wanted: Wanted; text: string | undefined } = $props()
  const id = $props.id()
  const typed = $derived(readTyped(text ?? '', wanted))
</script>

<div class="stack tight">
  <label for={id}><strong>{wanted.label}</strong></label>
  <div class="row">
    <input
      {id}
      class="figures"
      inputmode={wanted.limit?.kind === 'text' ? 'text' : 'decimal'}
      autocomplete="off"
      maxlength="200"
      aria-invalid={typed.kind === 'unreadable'}
      aria-describedby="{id}-echo"
      bind:value={text}
    />
    <span class="unit muted">{wanted.unit}</span>
    <output id="{id}-echo" class="row grow figures" for={id}>
      {#if typed.kind === 'read'}
        <span>Read as <strong>{typed.echo}</strong></span>
        {#if wanted.limit}<Status value={typed.verdict} marginal={typed.marginal} simulated={app.run?.simulated} />{/if}
      {:else if typed.kind === 'unreadable'}
        <span class="wrong small">{typed.why}</span>
      {/if}
    </output>
  </div>
  {#if wanted.limit}<p class="small muted">Limit {wanted.limit.text}</p>{/if}
</div>

<style>
  input {
    width: 10rem;
    font-size: 1.6rem;
  }
  .unit {
    margin-right: 0.75rem;
    font-size: var(--text-xl);
  }
</style>
