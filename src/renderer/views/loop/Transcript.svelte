<script lang="ts">
  import type { Iteration, TranscriptLine } from '../../../shared/model/loop'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tail from '../../ui/Tail.svelte'

  const PAGE = 1000
  /** Longer output is folded. */
  const FOLD_CHARS = 400
  const LEADS = { prompt: '', text: '', output: '', note: '', tool: '▸ ', denied: 'Denied: ', error: 'Error: ' }

  let { run, iteration }: { run: string; iteration: Iteration } = $props()
  const task = new Task()
  let lines = $state.raw<TranscriptLine[]>([])
  let asked = $state(0)
  let shown = $state(PAGE)
  const first = $derived(Math.max(0, lines.length - shown))

  $effect(() => {
    if (task.busy || iteration.lines <= asked) return
    asked = iteration.lines
    void task.run(async () => {
      const more = await app.call('loop.transcript', { run, iteration: iteration.number, from: lines.length })
      lines = [...lines, ...more]
    })
  })
</script>

<FailureNotice failure={task.failure} />
<Tail fill label="Transcript">
  <div>
    {#if first}<button class="link" onclick={() => (shown += PAGE)}>Show earlier lines ({first})</button>{/if}
    {#each lines.slice(first) as { kind, text }, at (first + at)}
      {#if kind === 'prompt' || (kind === 'output' && text.length > FOLD_CHARS)}
        <details class={kind}>
          <summary>{kind === 'prompt' ? 'The prompt' : `${text.slice(0, 80).split('\n')[0]}…`}</summary>{text}
        </details>
      {:else}
        <p class={kind}>{LEADS[kind]}{text}</p>
      {/if}
    {/each}
  </div>
</Tail>

<style>
  div {
    white-space: normal;
  }
  p,
  details {
    white-space: pre-wrap;
  }
  .note {
    margin-top: 0.5rem;
    font-family: var(--sans);
    font-weight: 600;
  }
  .prompt,
  .tool {
    color: var(--muted);
  }
  .denied,
  .error {
    color: var(--warn);
  }
</style>
