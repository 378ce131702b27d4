<!-- Text in a procedure that was passed over, or that the operator is asked about. -->
<script lang="ts">
  import { PASSING_REASONS, type Ruling } from '../../../shared/model/procedure'
  import { app } from '../../core/state.svelte'
  import { Task } from '../../core/task.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import FailureNotice from '../../ui/FailureNotice.svelte'
  import Tag from '../../ui/Tag.svelte'

  interface Props {
    rulings: Ruling[]
    unclear?: boolean
    ondecided?: () => void
  }
  let { rulings, unclear = false, ondecided }: Props = $props()

  const task = new Task()
  const title = $derived(unclear ? 'Are these steps?' : 'Passed over')

  async function decide(some: Ruling[], isStep: boolean): Promise<void> {
    if (some.length) await app.call('procedure.decide', { passages: some.map(({ key }) => key), isStep })
  }

  const settle = (steps: Ruling[], others: Ruling[]): Promise<void> =>
    task.run(async () => {
      await decide(steps, true)
      await decide(others, false)
      ondecided?.()
    })

  const keepAll = (): Promise<void> =>
    settle(
      rulings.filter(({ isStep }) => isStep),
      rulings.filter(({ isStep }) => !isStep),
    )
</script>

{#if rulings.length}
  <section class="card stack" aria-label={title}>
    <div class="row">
      <h2 class="grow">{title}</h2>
      {#if unclear && rulings.length > 1}<button disabled={task.busy} onclick={keepAll}>
          All were read rightly
        </button>{/if}
    </div>
    {#each rulings as ruling, at (at)}
      <div class="row small" role="group" aria-label={ruling.text}>
        <div class="grow words">
          <p>{ruling.text}</p>
          <p class="muted">
            {#if unclear}<Tag tone="warn">{ruling.isStep ? 'in' : 'left out of'} the {ruling.kind}</Tag>{/if}
            {PASSING_REASONS[ruling.reason]}. <SourceLink source={ruling.source} />
          </p>
        </div>
        <button disabled={task.busy} onclick={() => settle([ruling], [])}>
          {ruling.isStep ? 'Keep it in' : 'Take it in'}
        </button>
        {#if ruling.unclear}<button disabled={task.busy} onclick={() => settle([], [ruling])}>Not a step</button>{/if}
      </div>
    {/each}
    <FailureNotice failure={task.failure} />
  </section>
{/if}

<style>
  .words {
    flex-basis: 14rem;
    overflow-wrap: anywhere;
  }
</style>
