<!-- The board by itself, whatever the loop last ran. -->
<script lang="ts">
  import Board from './Board.svelte'
  import { board } from './board-state.svelte'
</script>

<div class="view fixed">
  <header class="row apart">
    <h1>Milestones</h1>
    <button onclick={() => (board.shown = false)}>Back to the loop</button>
  </header>
  <Board />
</div>
