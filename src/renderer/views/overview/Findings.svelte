<script lang="ts">
  import type { Finding } from '../../../shared/model/project'
  import RecordLink from '../../ui/RecordLink.svelte'
  import Tag from '../../ui/Tag.svelte'

  let { findings }: { findings: Finding[] } = $props()
</script>

<section class="card stack tight" aria-label="Findings">
  <h2>Failures and unfinished work</h2>
  <table>
    <tbody>
      {#each findings as { id, text, evidence, setAside } (id)}
        <tr>
          <td>
            {text}
            {#each evidence as record, at (at)}
              <RecordLink {record} />
            {/each}
            {#if setAside}<p class="small muted">{setAside.operator}: {setAside.reason}</p>{/if}
          </td>
          <td><Tag tone={setAside ? 'plain' : 'warn'}>{setAside ? 'set aside' : 'open'}</Tag></td>
        </tr>
      {/each}
    </tbody>
  </table>
</section>
