<!-- The board by itself, whatever the loop last ran. -->
<script lang="ts">
  import Board from './Board.svelte'
  import { place } from './place.svelte'
</script>

<div class="view fixed">
  <header class="row apart">
    <h1>Milestones</h1>
    <button onclick={() => (place.onBoard = false)}>Back to the loop</button>
  </header>
  <Board />
</div>
