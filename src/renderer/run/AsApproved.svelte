<!-- Says so when an ending will not run as the files now have it. -->
<script lang="ts">
  import { haveSameSteps } from '../../shared/model/procedure'
  import { app } from '../core/state.svelte'

  let { kind }: { kind: 'shutdown' | 'rollback' } = $props()
</script>

{#if app.project && !haveSameSteps(app.project.endings[kind], app.project.procedures[kind])}
  <p class="small">
    <strong>This is the {kind} as it was approved.</strong> The files now have other steps, which run only once they are approved.
  </p>
{/if}
