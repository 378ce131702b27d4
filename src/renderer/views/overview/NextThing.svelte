<script lang="ts">
  import ArrowRight from '@lucide/svelte/icons/arrow-right'
  import type { WorkspaceState } from '../../../shared/api'
  import { nav } from '../../core/navigation.svelte'
  import ResumeOffer from '../../shell/ResumeOffer.svelte'
  import FailingCodeChecks from './FailingCodeChecks.svelte'
  import { nextThing } from './next'
  import SignOff from './SignOff.svelte'

  let workspace: WorkspaceState = $props()

  /** The candidate that is being signed off. */
  let signing = $state<string | null>(null)
  const { project, gate, bench, run } = $derived(workspace)
  const next = $derived(nextThing(workspace))
  const simulators = $derived(bench.devices.filter(({ simulated }) => simulated).map(({ name }) => name))
  const open = $derived(project.requirements.filter(({ status }) => status !== 'PASS').map(({ id }) => id))
  const GO = {
    review: () => nav.go('Review'),
    loop: () => nav.go('Loop'),
    run: () => nav.go('Procedure'),
    procedure: () => nav.showProcedure('validation', run?.id ?? null),
    evidence: () => nav.go('Evidence'),
    places: () => nav.go('Places'),
  }
</script>

<section class="card" aria-label="Next">
  <div class="stack tight grow">
    <p class="eyebrow">{next.panel === 'simulated' || next.action?.to === 'evidence' ? 'Result' : 'Next'}</p>
    <h2>{next.title}</h2>
    <p class="muted">{next.detail}</p>
    {#if next.panel === 'sign-off' && gate.candidate}
      <div><button class="primary large" onclick={() => (signing = gate.candidate)}>Review and sign off</button></div>
    {:else if next.panel === 'code-checks'}
      <FailingCodeChecks />
    {:else if next.panel === 'resume'}
      <div><ResumeOffer /></div>
    {:else if next.panel === 'obstacles'}
      <ul>
        {#each project.signOff.obstacles as obstacle, at (at)}<li>{obstacle}</li>{/each}
      </ul>
    {:else if next.panel === 'simulated'}
      <ol>
        <li>
          In <button class="link" onclick={() => (nav.source = { file: 'bench.yaml' })}>bench.yaml</button>, give
          {simulators.join(', ')} a real port in place of the simulator.
        </li>
        <li>Review and approve that candidate.</li>
        <li>Run the validation on the hardware, to establish {open.join(', ')}.</li>
        <li>Sign off.</li>
      </ol>
    {/if}
  </div>
  {#if next.action}
    <button class="primary large" onclick={GO[next.action.to]}>{next.action.label}<ArrowRight size={17} /></button>
  {/if}
</section>

{#if signing}<SignOff {project} candidate={signing} onclose={() => (signing = null)} />{/if}

<style>
  section {
    display: flex;
    align-items: center;
    gap: 1.5rem;
    box-shadow: inset 4px 0 var(--accent);
    padding-left: 1.5rem;
  }
  h2 {
    font-size: var(--text-xl);
  }
  @media (max-width: 700px) {
    section {
      flex-direction: column;
      align-items: stretch;
      gap: 0.75rem;
    }
  }
</style>
