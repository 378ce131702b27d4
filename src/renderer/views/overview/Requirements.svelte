<script lang="ts">
  import type { JudgedRequirement } from '../../../shared/model/project'
  import { shortWording } from '../../../shared/model/wording'
  import Markdown from '../../markdown/Markdown.svelte'
  import SourceLink from '../../source/SourceLink.svelte'
  import RequirementStatus from '../../ui/RequirementStatus.svelte'
  import CarryForward from './CarryForward.svelte'

  let { requirements, candidate }: { requirements: JudgedRequirement[]; candidate: string | null } = $props()
  let carrying = $state.raw<{ requirement: string; candidate: string } | null>(null)
  const passed = $derived(requirements.filter(({ status }) => status === 'PASS'))
  const claimed = $derived(passed.filter(({ basis }) => basis === 'claimed').length)
</script>

<section class="card stack tight" aria-label="Requirements">
  <div class="row apart">
    <h2>Requirements</h2>
    {#if requirements.length}
      <span class="small muted">
        {passed.length} of {requirements.length} PASS{claimed ? `, ${claimed} only claimed` : ''}
      </span>
    {/if}
  </div>
  {#if requirements.length}
    <table>
      <thead><tr><th>ID</th><th>Criterion</th><th>Status</th></tr></thead>
      <tbody>
        {#each requirements as requirement, at (at)}
          {const { id, source } = $derived(requirement)}
          <tr>
            <th scope="row" class="nowrap"><SourceLink {source} label={id} /></th>
            <td>
              <Markdown inline text={shortWording(requirement)} file={source.file} />
              {#if requirement.note && (requirement.basis !== 'claimed' || requirement.lastFailed)}<p
                  class="small muted"
                >
                  {requirement.note}
                </p>{/if}
              {#if requirement.basis === 'stale' && candidate}
                <button class="link small" onclick={() => (carrying = { requirement: id, candidate })}>
                  Carry forward
                </button>
              {/if}
            </td>
            <td><RequirementStatus {requirement} /></td>
          </tr>
        {/each}
      </tbody>
    </table>
    {#if claimed}<p class="small muted">Claimed: the Markdown says PASS, but no signed run backs it.</p>{/if}
  {:else}
    <p class="muted">None were found. List them in a table in STATE.md, with an ID, a criterion and a status.</p>
  {/if}
</section>

{#if carrying}<CarryForward {...carrying} onclose={() => (carrying = null)} />{/if}
