<script lang="ts">
  import type { DeskState } from '../../shared/api'
  import Opener from './Opener.svelte'

  let { desk }: { desk: DeskState } = $props()
</script>

<div class="card stack loose">
  <h1>Welcome to Benchgate</h1>
  <p>
    Open a project's folder to review its candidate, approve it for the bench and be walked through its validation.
    Opening a folder runs nothing from it and touches no device.
  </p>
  <p class="muted">New here? The demo has a simulated bench, and takes about three minutes.</p>
  <Opener {desk} />
  <p class="small muted">Version {desk.version}</p>
</div>

<style>
  .card {
    max-width: 40rem;
    margin: 8vh auto 2rem;
    padding: 2rem;
  }
</style>
