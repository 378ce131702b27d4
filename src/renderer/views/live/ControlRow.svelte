<script lang="ts">
  import { parseBand } from '../../../shared/limit'
  import type { OperationClass } from '../../../shared/model/gate'
  import type { Control } from '../../../shared/model/live'
  import type { Measurement } from '../../../shared/model/run'
  import { ageOf, nowMs } from '../../core/ambient.svelte'
  import { dateTime, span } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import { digits } from '../../run/readings'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tag from '../../ui/Tag.svelte'
  import { readTyped } from '../procedure/typed'

  interface Props {
    device: string
    control: Control
    classes: OperationClass[] | null
    reading: Measurement | undefined
  }
  let { device, control, classes, reading }: Props = $props()

  const id = $props.id()
  const task = new Task()
  let text = $state('')
  const idle = $derived(app.panel?.status === 'idle')
  /** What was last sent, for an operation that gives nothing back. A safe list may undo it. */
  let sent: { what: string; atMs: number } | null = $derived.by(() => (void idle, null))
  const target = $derived({ device, operation: control.name })
  const disabled = $derived(!classes?.includes(control.class))
  const limit = $derived(control.limit ? parseBand(control.limit, control.unit) : null)
  const typed = $derived(readTyped(text, { label: control.name, unit: control.unit, limit, warn: null }))
  const outside = $derived(typed.kind === 'read' && typed.verdict === 'FAIL')

  function send(value: string | null, what: string): void {
    // A second press of an operation with no value, such as a dose, would do it twice.
    void task[value === null ? 'run' : 'add'](async () => {
      sent = null
      await (value === null ? app.call('panel.do', target) : app.call('panel.set', { ...target, value }))
      sent = { what, atMs: Date.now() }
    })
  }

  function onsubmit(): void {
    if (typed.kind === 'read') send(text, typed.echo)
  }
</script>

<tr aria-label={control.name}>
  <th scope="row">{control.name} <span class="small muted under">{control.class}</span></th>
  <td>
    {#if control.takesValue && control.values}
      <div class="row">
        {#each control.values as value, at (at)}
          <button {disabled} onclick={() => send(value, value)}>{value}</button>
        {/each}
      </div>
    {:else if control.takesValue}
      <form class="row" {onsubmit}>
        <input
          class="figures"
          aria-label="New {control.name}"
          aria-describedby={id}
          aria-invalid={typed.kind === 'unreadable' || outside}
          autocomplete="off"
          maxlength="200"
          {disabled}
          bind:value={text}
        />
        <span class="muted unit">{control.unit}</span>
        <button disabled={disabled || typed.kind !== 'read'}>Set</button>
      </form>
      <output {id} class={['small figures muted', { wrong: typed.kind === 'unreadable' || outside }]}>
        {#if typed.kind === 'unreadable'}
          {typed.why}
        {:else}
          {#if typed.kind === 'read'}Read as <strong>{typed.echo}</strong>.{/if}
          {#if limit}{outside ? 'Outside the limit,' : 'Limit'} {control.limit}{:else}<Tag tone="warn">
              no limit
            </Tag>{/if}
        {/if}
      </output>
    {:else if !control.readable}
      <button {disabled} aria-disabled={task.busy} onclick={() => send(null, control.name)}>Do {control.name}</button>
    {/if}
  </td>
  <td class="figures">
    {#if reading}
      <span class={reading.value === null ? 'wrong' : 'value'}>{digits(reading)}</span>
      {#if typeof reading.value === 'number'}{reading.unit}{/if}
      <span class="small muted under" title={dateTime(reading.at)}>{ageOf(reading.at)} ago</span>
      {#if reading.reason && !task.failure}<p class="small">{reading.reason}</p>{/if}
    {:else if sent && !control.readable}
      <span class="small muted">Sent “{sent.what}” {span(nowMs() - sent.atMs)} ago. Not read back.</span>
    {/if}
  </td>
  <td class="end">
    {#if control.readable}
      <button disabled={!classes?.includes('read')} onclick={() => task.add(() => app.call('panel.read', target))}>
        Read
      </button>
    {/if}
  </td>
</tr>
{#if task.failure}<tr><td colspan="4"><FailureNotice failure={task.failure} /></td></tr>{/if}

<style>
  th,
  td {
    padding-block: 0.35rem;
    vertical-align: middle;
    overflow-wrap: anywhere;
  }
  .under {
    display: block;
    font-weight: 400;
    line-height: 1.1;
  }
  input {
    width: 8rem;
  }
  .unit {
    min-width: 1rem;
  }
  .value {
    font-size: var(--text-xl);
    font-weight: 500;
    line-height: 1.15;
  }
  .end {
    text-align: right;
  }
</style>
