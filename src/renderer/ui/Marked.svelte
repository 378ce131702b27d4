<!-- One of Benchgate's own messages, with each command in backticks shown as code. All of it stays text. -->
<script lang="ts">
  let { text }: { text: string } = $props()
</script>

{#each text.split(/`([^`]+)`/) as part, at (at)}{#if at % 2}<code>{part}</code>{:else}{part}{/if}{/each}

<style>
  /* A command that fits on a line is not broken at one of its hyphens. */
  code {
    display: inline-block;
    max-width: 100%;
  }
</style>
