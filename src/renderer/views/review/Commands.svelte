<!-- What a lease may run, and whether the terms on screen allow it. -->
<script lang="ts">
  import { commandsOf, type Procedures } from '../../../shared/model/procedure'
  import Tag from '../../ui/Tag.svelte'

  /** `sections` is null where the whole validation is allowed. */
  let { procedures, leases, sections }: { procedures: Procedures; leases: boolean; sections: string[] | null } =
    $props()

  const groups = $derived(
    Object.values(procedures)
      .filter((procedure) => procedure !== null)
      .flatMap(({ kind, steps, sections: all }) =>
        all.map(({ id, title }) => ({
          title,
          commands: steps.filter(({ section }) => section === id).flatMap(commandsOf),
          allowed: leases && (kind !== 'validation' || (sections?.includes(id) ?? true)),
        })),
      )
      .filter(({ commands }) => commands.length),
  )
</script>

{#if groups.length}
  <section class="card stack" aria-label="Commands">
    <h2>The project's own commands</h2>
    {#each groups as { title, commands, allowed }, at (at)}
      <div class="stack tight">
        <p class="small">{title} <Tag>{allowed ? 'may run' : 'may not run'}</Tag></p>
        <pre class={{ muted: !allowed }}>{commands.join('\n')}</pre>
      </div>
    {/each}
  </section>
{/if}
