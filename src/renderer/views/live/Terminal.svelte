<script lang="ts">
  import { untrack } from 'svelte'
  import type { OperationClass } from '../../../shared/model/gate'
  import { LINE_ENDS, type LiveDevice, type PanelView } from '../../../shared/model/live'
  import { capitalise } from '../../core/format'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tabs from '../../ui/Tabs.svelte'
  import Tail from '../../ui/Tail.svelte'
  import { asHex, asText } from './bytes'
  import NotApproved from './NotApproved.svelte'

  /** `classes` is null while nothing may be sent. */
  let { device, classes, panel }: { device: LiveDevice; classes: OperationClass[] | null; panel: PanelView } = $props()

  const FORMATS = ['text', 'hex'] as const
  const TIME = new Intl.DateTimeFormat('en-GB', {
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
    fractionalSecondDigits: 3,
  })

  const task = new Task()
  let format = $state<(typeof FORMATS)[number]>('text')
  let end = $state(untrack(() => device.end))
  let data = $state('')
  const typed: string[] = []
  let recalled = 0
  const rows = $derived(panel.traffic[device.name] ?? [])
  const disabled = $derived(!classes?.includes('raw'))
  const listening = $derived(panel.listening.includes(device.name))

  function onsubmit(): void {
    const line = data
    if (line && line !== typed.at(-1)) typed.push(line)
    recalled = typed.length
    data = ''
    void task.add(() =>
      app.call('terminal.send', { device: device.name, format, data: line, end }).catch((error: unknown) => {
        data ||= line
        throw error
      }),
    )
  }

  function onkeydown(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key]
    if (!step || !typed.length) return
    event.preventDefault()
    recalled = Math.min(typed.length, Math.max(0, recalled + step))
    data = typed[recalled] ?? ''
  }
</script>

{#if classes && disabled}
  <NotApproved title="The terminal needs the class raw.">Change the approval's terms, and tick raw.</NotApproved>
{/if}
<div class="row">
  <Tabs label="Format" options={FORMATS} value={format} textOf={capitalise} onpick={(each) => (format = each)} />
  <span class="small muted grow">{listening ? 'Listening.' : 'Not listening.'} No limit binds what you send here.</span>
  {#if !listening}
    <button {disabled} onclick={() => task.add(() => app.call('terminal.listen', { device: device.name }))}>
      Listen
    </button>
  {/if}
  <button disabled={!rows.length} onclick={() => task.add(() => app.call('terminal.clear', { device: device.name }))}>
    Clear
  </button>
</div>
<Tail label="Traffic" fill>
  {#each rows as { id, at, direction, hex } (id)}
    <p class={direction}>
      <span class="muted">{TIME.format(Date.parse(at))} {direction === 'sent' ? 'TX' : 'RX'}</span>
      <span class="grow">{format === 'hex' ? asHex(hex) : asText(hex)}</span>
    </p>
  {/each}
</Tail>
<FailureNotice failure={task.failure} />
<form class="row" {onsubmit}>
  <input
    class="mono grow"
    aria-label={format === 'hex' ? 'Bytes to send' : 'Text to send'}
    placeholder={format === 'hex' ? 'Bytes, like 01 A0 FF' : 'A line to send'}
    autocomplete="off"
    spellcheck="false"
    maxlength="4096"
    {disabled}
    {onkeydown}
    bind:value={data}
  />
  {#if format === 'text'}
    <select aria-label="Line end" {disabled} bind:value={end}>
      {#each Object.keys(LINE_ENDS) as each (each)}<option value={each}>
          {each === 'none' ? 'No line end' : each}
        </option>{/each}
    </select>
  {/if}
  <button class="primary" {disabled}>Send</button>
</form>

<style>
  p {
    display: flex;
    gap: 0.75rem;
  }
  .sent {
    color: var(--accent);
  }
</style>
