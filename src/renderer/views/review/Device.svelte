<script lang="ts">
  import type { DeviceScope } from '../../../shared/model/gate'
  import { capitalise } from '../../core/format'
  import Notice from '../../ui/Notice.svelte'
  import Tag from '../../ui/Tag.svelte'

  /** `approved` has the limits of the live approval, which may be narrower than bench.yaml's. */
  let { device, approved }: { device: DeviceScope; approved: Record<string, string> | undefined } = $props()
</script>

{#snippet list(label: string, lines: string[])}
  <dt>{label}</dt>
  <dd>
    {#each lines as line, at (at)}<p>{line}</p>{:else}Nothing{/each}
  </dd>
{/snippet}

<section class="card stack" aria-label="Device {device.name}">
  <div class="row">
    <h2>{device.name}</h2>
    {#if device.simulated}<Tag tone="sim">simulated</Tag>{/if}
    {#if device.underTest}<Tag>unit under test</Tag>{/if}
    <span class="grow"></span>
    <span class="small muted">{device.connection}{device.profile ? ` · ${device.profile}` : ''}</span>
  </div>
  {#each device.cautions as caution, at (at)}<Notice tone={device.simulated ? 'info' : 'warn'}>{caution}</Notice>{/each}
  {#if device.operations.length}
    <table class="small">
      <thead><tr><th>Operation</th><th>Class</th><th>On the wire</th><th>Limit</th></tr></thead>
      <tbody>
        {#each device.operations as operation (operation.name)}
          {const limit = $derived(approved?.[operation.name] ?? operation.limit ?? operation.values?.join(', '))}
          <tr>
            <th scope="row">{operation.name}</th>
            <td>
              {#if operation.class === 'read'}<span class="muted">read</span>{:else}<strong>
                  {operation.class}
                </strong>{/if}
            </td>
            <td>
              {#each operation.wire as line, at (at)}<p class="mono">{line}</p>{/each}
            </td>
            <td>
              {#if limit}{limit}{:else if operation.takesValue}<Tag tone="warn">no limit</Tag>{/if}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/if}
  <dl class="facts small">
    {#if device.identity}
      <dt>Identity</dt>
      <dd>
        <code>{device.identity.query}</code> must get a reply that contains “<code>{device.identity.expect}</code>”
      </dd>
    {/if}
    {#if device.calibration}{@render list('Calibration', [capitalise(device.calibration)])}{/if}
    {#if device.uncertainty}{@render list('Uncertainty', [device.uncertainty])}{/if}
    {#if device.underTest}{@render list('Under test', [device.underTest])}{/if}
    {#if device.modes.length}
      <dt>Modes are read with</dt>
      <dd><code>{device.modes.join(' | ')}</code></dd>
    {/if}
    {#each device.unasked as { when, wire } (when)}
      <dt>{when}</dt>
      <dd>
        {#each wire as line, at (at)}<p class="mono">{line}</p>{/each}
      </dd>
    {/each}
    {#each device.passes as each (each.class)}
      <dt>A gated command may also {each.class}</dt>
      <dd><code>{each.texts.join(' | ')}</code></dd>
    {/each}
    {#if device.sharesLinkWith.length}{@render list('Shares its link with', [device.sharesLinkWith.join(', ')])}{/if}
    {@render list('To make it safe', device.safe)}
    {#if device.finish}{@render list('After a normal run', device.finish)}{/if}
    {#if device.restores}{@render list('A rollback puts back', [device.restores])}{/if}
    {#if device.afterCrash}{@render list('After a crash', [device.afterCrash])}{/if}
  </dl>
</section>

<style>
  table {
    table-layout: fixed;
  }
  th,
  td {
    padding-block: 0.3rem;
  }
  thead th:nth-child(2) {
    width: 14%;
  }
  thead th:nth-child(3) {
    width: 36%;
  }
</style>
