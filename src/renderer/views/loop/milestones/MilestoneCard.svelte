<script lang="ts">
  import Check from '@lucide/svelte/icons/check'
  import Play from '@lucide/svelte/icons/play'
  import { type Milestone, ROLE_NAMES } from '../../../../shared/model/milestone'
  import Dialog from '../../../ui/Dialog.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import Notice from '../../../ui/Notice.svelte'
  import { app } from '../../../core/state.svelte'
  import Start from '../Start.svelte'
  import Answer from './Answer.svelte'
  import ContractForm from './ContractForm.svelte'
  import HandOver from './HandOver.svelte'
  import History from './History.svelte'
  import Paper from './Paper.svelte'
  import Proposal from './Proposal.svelte'
  import { board } from './board-state.svelte'

  let { milestone, looping }: { milestone: Milestone; looping: boolean } = $props()

  const {
    name,
    state: standing,
    goal,
    roles,
    rejections,
    summary,
    history,
    edited,
    failure,
    stale,
    proposed,
  } = $derived(milestone)
  const words = $derived({
    waiting: 'To come',
    accepted: 'Accepted',
    overruled: 'Overruled',
    current: standing === 'escalated' ? 'Needs you' : rejections ? 'Rejected once' : 'Its turn',
  })
  let open = $state<'run' | 'hand' | 'answer' | 'edit' | null>(null)
  let reading = $state.raw<{ file: string; line?: number } | null>(null)
  const close = (): void => {
    open = null
  }
</script>

<section class="card stack scroll" aria-label="Milestone {name}">
  <div class="stack tight">
    <div class="row apart">
      <h2>{name}</h2>
      {#if standing === 'draft'}
        <button class="link" onclick={() => (open = 'edit')}>Edit the contract</button>
      {:else}
        <button class="link" onclick={() => (reading = { file: 'CONTRACT.md' })}>Read the contract</button>
      {/if}
    </div>
    {#if !proposed}<p class="goal scroll">{goal}</p>{/if}
  </div>
  {#if !proposed}
    <ol aria-label="Roles">
      {#each roles as { role, state } (role)}
        <li class={[state, { escalated: standing === 'escalated' }]} aria-current={state === 'current' && 'step'}>
          <strong>{ROLE_NAMES[role]}</strong>
          <span class="row small">
            {#if state === 'accepted'}<Check size={14} />{/if}{words[state]}
          </span>
        </li>
      {/each}
    </ol>
  {/if}
  <FailureNotice {failure} />
  {#if edited}
    <Notice tone="warn" title="CONTRACT.md has been edited since it was sealed.">
      Choose Decide to seal the edit, or to undo it.
    </Notice>
  {/if}
  {#if proposed}
    <Proposal {milestone} />
  {:else if !failure}
    <div class="row">
      <p class={['grow', { muted: stale }]} role="status">{summary}</p>
      {#if !looping && (standing === 'draft' || standing === 'open')}
        <button class="primary" disabled={edited} onclick={() => (open = 'run')}>
          <Play size={15} />Run with an agent…
        </button>
        <button disabled={edited} onclick={() => (open = 'hand')}>Copy and paste…</button>
      {/if}
      {#if !looping && (standing === 'open' || standing === 'escalated')}
        <button class={{ primary: standing === 'escalated' }} onclick={() => (open = 'answer')}>Decide…</button>
      {/if}
    </div>
  {/if}
  <History {history} onread={(file, line) => (reading = { file, line })} />
</section>

{#if open === 'run' && app.project}
  <Dialog wide title="Run {name}" onclose={close}>
    <Start project={app.project} {milestone} onstarted={() => (close(), (board.shown = false))} />
  </Dialog>
{:else if open === 'hand'}<HandOver {milestone} onclose={close} />
{:else if open === 'answer'}<Answer {milestone} onclose={close} />
{:else if open === 'edit'}<ContractForm draft={name} onclose={close} />{/if}
{#if reading}<Paper {name} {...reading} onclose={() => (reading = null)} />{/if}

<style>
  .goal {
    max-height: 4.5em;
    overflow-wrap: anywhere;
  }
  ol {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5rem;
    padding: 0;
  }
  li {
    display: grid;
    flex: 1;
    padding: 0.4rem 0.7rem;
    border: 1px solid var(--line);
    border-radius: 6px;
    white-space: nowrap;
  }
  li .row {
    flex-wrap: nowrap;
    gap: 0.25rem;
  }
  .waiting {
    border-style: dashed;
    color: var(--muted);
  }
  .current {
    border-color: var(--text);
    box-shadow: inset 0 0 0 1px var(--text);
  }
  .current.escalated {
    border-color: var(--warn-line);
    background: var(--warn-soft);
    box-shadow: none;
  }
</style>
