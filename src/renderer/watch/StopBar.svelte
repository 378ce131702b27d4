<!-- Stop never moves and is never disabled: a press may get through where the state does not. -->
<script lang="ts">
  import OctagonX from '@lucide/svelte/icons/octagon-x'
  import Notice from '../ui/Notice.svelte'
  import { line, type Stopping } from './line.svelte'

  const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' })
  const BY_HAND = 'Press it again, or have someone make the bench safe by hand.'

  function outcomeOf(stopping: Stopping): { tone: 'info' | 'warn' | 'bad'; title: string; more?: string } {
    const stop = `Stop at ${TIME.format(stopping.atMs)}`
    switch (stopping.kind) {
      case 'sent':
        return { tone: 'info', title: 'Stopping…' }
      case 'slow':
      case 'late':
        return { tone: 'bad', title: `${stop} has had no answer, and may not have arrived.`, more: BY_HAND }
      case 'unreachable':
      case 'locked':
        return { tone: 'bad', title: `${stop} did not get through.`, more: BY_HAND }
      case 'failed':
        return { tone: 'bad', title: `${stop} failed. ${stopping.message}`, more: BY_HAND }
      case 'answered': {
        const { state } = stopping.value
        if (state === 'SAFE' || state === 'IDLE') {
          return {
            tone: 'info',
            title: `${stop} was done.`,
            more: 'It left nothing on that Benchgate had switched on.',
          }
        }
        return { tone: 'bad', title: `${stop} left the bench ${state}.`, more: 'Someone must go to the bench.' }
      }
    }
  }
</script>

<footer class="stack">
  {#if line.stopping}
    {const { tone, title, more } = $derived(outcomeOf(line.stopping))}
    <Notice alert {tone} {title}>{more}</Notice>
  {/if}
  <button class="stop" onclick={() => line.stop()}><OctagonX size={28} />Stop</button>
</footer>

<style>
  footer {
    padding: 0.6rem max(0.75rem, 50% - 19rem) max(0.6rem, env(safe-area-inset-bottom));
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  button {
    min-height: 4rem;
    font-size: 1.5rem;
    touch-action: manipulation;
  }
</style>
