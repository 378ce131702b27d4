<script lang="ts">
  import type { EvidencePage } from '../../../shared/model/evidence'
  import type { ProjectState } from '../../../shared/model/project'
  import { shortWording } from '../../../shared/model/wording'
  import { nav } from '../../core/navigation.svelte'
  import Markdown from '../../markdown/Markdown.svelte'
  import RecordLink from '../../ui/RecordLink.svelte'
  import RequirementStatus from '../../ui/RequirementStatus.svelte'

  /** Drawing thousands of links would hold up the page, and its Stop button. */
  const MAX_LINKS = 50

  let { project, namedIn }: { project: ProjectState; namedIn: EvidencePage['namedIn'] } = $props()
</script>

{#snippet links(ids: string[], older: number = ids.length - MAX_LINKS)}
  {#if older > 0}<span class="muted">{older} older ones, and</span>{/if}
  {#each ids.slice(-MAX_LINKS) as record, at (at)}<RecordLink {record} />{/each}
{/snippet}

<section class="card stack tight rigid" aria-label="Evidence by requirement">
  <h2>By requirement</h2>
  {#if project.requirements.length}
    <table>
      <thead><tr><th>Requirement</th><th>Status</th><th>Cites</th><th>Also named in</th></tr></thead>
      <tbody>
        {#each project.requirements as requirement, at (at)}
          <tr>
            <td>
              <strong>
                <button class="link" onclick={() => (nav.evidence = { requirement: requirement.id })}>
                  {requirement.id}
                </button>
              </strong>
              <p class="small"><Markdown inline text={shortWording(requirement)} file={requirement.source.file} /></p>
            </td>
            <td><RequirementStatus {requirement} /></td>
            <td class="small">
              <span class="row">
                {#if requirement.evidence.length}{@render links(requirement.evidence)}{:else}<span class="muted">
                    Nothing
                  </span>{/if}
              </span>
            </td>
            <td class="small">
              <span class="row">
                {@render links(namedIn[requirement.id]?.ids ?? [], namedIn[requirement.id]?.older)}
              </span>
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  {:else}
    <p class="muted">
      No requirements were found. List them in a table in STATE.md, and each will lead to its records.
    </p>
  {/if}
</section>

<style>
  thead th {
    white-space: nowrap;
  }
</style>
