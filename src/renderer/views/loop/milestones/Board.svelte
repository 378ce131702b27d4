<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import { isLooping } from '../../../../shared/model/loop'
  import { type Milestone, ROLE_NAMES } from '../../../../shared/model/milestone'
  import { app } from '../../../core/state.svelte'
  import { Query } from '../../../core/task.svelte'
  import FailureNotice from '../../../ui/FailureNotice.svelte'
  import Tag from '../../../ui/Tag.svelte'
  import type { BoardProps } from '../boards'
  import ContractForm from './ContractForm.svelte'
  import DraftForm from './DraftForm.svelte'
  import MilestoneCard from './MilestoneCard.svelte'
  import { board } from './board-state.svelte'

  let { run = app.loop?.run ?? undefined }: Partial<BoardProps> = $props()

  const STATES: Record<Milestone['state'], string> = {
    draft: 'Draft',
    open: 'Open',
    escalated: 'Needs you',
    complete: 'Complete',
    abandoned: 'Abandoned',
  }

  /** It changes with each verdict, and not with each line of a transcript. */
  const stage = $derived([run?.status, run?.iterations.length, run?.iterations.at(-1)?.status].join())
  const list = new Query(() => (void stage, void app.project, app.call('milestone.list', {})))
  const milestones = $derived(list.value ?? [])
  const shown = $derived(
    milestones.find(({ name }) => name === board.selected) ??
      milestones.find(({ state }) => state === 'escalated') ??
      milestones.find(({ state }) => state === 'open') ??
      milestones[0],
  )
  // Without this, the board would switch to another milestone when this one closes.
  $effect(() => {
    board.selected ??= shown?.name ?? null
  })
  let creating = $state<'write' | 'draft' | null>(null)
</script>

{#snippet create(primary: boolean)}
  <button class={{ primary }} onclick={() => (creating = 'write')}><Plus size={16} />New milestone…</button>
  <button onclick={() => (creating = 'draft')}>Draft with an agent…</button>
{/snippet}

<FailureNotice failure={list.failure} />
{#if shown}
  <div class="panes">
    <div class="stack">
      <section class="card list scroll grow anywhere" aria-label="Milestones">
        {#each milestones as { name, state, role, proposed } (name)}
          <button class="item" aria-current={name === shown.name} onclick={() => (board.selected = name)}>
            <span class="stack tight">
              <strong>{name}</strong>
              <span class="row">
                <Tag tone={state === 'escalated' ? 'warn' : 'plain'}>{proposed ? 'To accept' : STATES[state]}</Tag>
                {#if role && state !== 'draft'}<span class="small muted">{ROLE_NAMES[role]}</span>{/if}
              </span>
            </span>
          </button>
        {/each}
      </section>
      {@render create(false)}
    </div>
    {#key shown.name}<MilestoneCard milestone={shown} looping={run ? isLooping(run) : false} />{/key}
  </div>
{:else if list.value}
  <section class="card stack">
    <h2>No milestone yet</h2>
    <p>
      A milestone begins with a contract. An Architect, an Implementer and a Test Evaluator then work in turn, and
      Benchgate accepts or rejects each report on its evidence. Give each role to your agent, or by copy and paste to
      anyone.
    </p>
    <div class="row">{@render create(true)}</div>
  </section>
{/if}
{#if creating === 'write'}<ContractForm onclose={() => (creating = null)} />
{:else if creating === 'draft'}<DraftForm onclose={() => (creating = null)} />{/if}
