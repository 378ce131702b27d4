<!-- All that an inquiry may send, for the operator to confirm. -->
<script lang="ts">
  import type { InquiryPlan } from '../../../shared/model/inquiry'

  let { plan }: { plan: InquiryPlan } = $props()
</script>

<div class="stack small" role="group" aria-label="What will be sent">
  {#each plan.visits as { connection, requests }, at (at)}
    <div>
      <span class="muted">{connection}</span>
      <ul>
        {#each requests as request, index (index)}<li><code>{request}</code></li>{/each}
      </ul>
    </div>
  {/each}
  <p>{plan.cautions.join(' ')}</p>
</div>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 0.25rem;
    margin: 0.15rem 0 0;
    padding: 0;
    list-style: none;
  }
  li {
    padding: 0 0.4rem;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--surface);
    overflow-wrap: anywhere;
  }
  code {
    white-space: pre-wrap;
  }
  p:empty {
    display: none;
  }
</style>
