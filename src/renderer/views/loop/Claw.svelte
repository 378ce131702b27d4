<!-- The nanoclaw prompt, under its history. -->
<script lang="ts">
  import { isLooping } from '../../../shared/model/loop'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tail from '../../ui/Tail.svelte'
  import type { BoardProps } from './boards'
  import { typed } from './typed.svelte'

  let { run, onpick }: BoardProps = $props()

  const SHORTCUTS = ['next', 'status', 'gate', 'desloppify', 'pr', 'help', 'exit']

  const task = new Task()
  /** How far back the arrow keys have gone. */
  let back = 0
  const entries = $derived(run.claw?.entries ?? [])
  const ready = $derived(run.status === 'prompting' && !task.busy)
  const running = $derived(run.iterations.filter(({ status }) => status === 'running'))
  const pull = $derived(run.pulls?.find(({ state }) => state === 'checking'))

  const send = (command: string): Promise<void> => task.run(() => app.call('loop.command', { text: command }))

  async function submit(): Promise<void> {
    const text = typed.command
    if (!ready || !text.trim()) return
    typed.command = ''
    back = 0
    await send(text)
    if (task.failure) typed.command ||= text
  }

  function recall(event: KeyboardEvent): void {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key]
    if (!step || (back === 0 && typed.command)) return
    event.preventDefault()
    back = Math.max(0, Math.min(entries.length, back + step))
    typed.command = entries[entries.length - back]?.command ?? ''
  }
</script>

<section class="card stack grow" aria-label="Prompt">
  <Tail fill label="History">
    {#each entries as { number, command, reply } (number)}
      <div class="entry">
        <p class="command">claw&gt; {command}</p>
        {#if reply}<p class="reply">{reply}</p>{/if}
        {#if reply === null && isLooping(run)}
          {#each running as { number, activity } (number)}
            <p>
              <button class="link" onclick={() => onpick(number)}>Iteration {number}</button>: {activity ?? 'Starting'}…
            </p>
          {:else}<p class="muted">{pull?.detail || 'Working…'}</p>{/each}
        {/if}
      </div>
    {:else}
      <p class="muted">Nothing has been typed in this session yet.</p>
    {/each}
  </Tail>
  <FailureNotice failure={task.failure} />
  {#if isLooping(run)}
    <form class="row" onsubmit={submit}>
      <input
        class="grow mono"
        aria-label="Command"
        placeholder="next 3, or custom &quot;a task in your words&quot;"
        autocomplete="off"
        bind:value={typed.command}
        onkeydown={recall}
      />
      <button class="primary" disabled={!ready || !typed.command.trim()}>Send</button>
    </form>
    <div class="row apart">
      <div class="row">
        {#each SHORTCUTS as name (name)}<button disabled={!ready} onclick={() => send(name)}>{name}</button>{/each}
      </div>
      {#if run.claw}<span class="small muted">Session “{run.claw.session}”, over the {run.claw.inner} loop</span>{/if}
    </div>
  {/if}
</section>

<style>
  section {
    min-height: 0;
  }
  .entry {
    white-space: normal;
  }
  .reply {
    white-space: pre-wrap;
  }
  .command {
    font-weight: 600;
  }
  .entry + .entry {
    margin-top: 0.6rem;
  }
</style>
