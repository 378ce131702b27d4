<script lang="ts">
  import type { LoopSettings } from '../../../shared/model/loop'
  import { AGENT_NAMES } from './words'

  /** `inFile` is what loop.yaml sets. */
  let { agent, inFile, onpick }: { agent: string; inFile: LoopSettings; onpick: (agent: string) => void } = $props()
</script>

<label class="field">
  <span>Agent</span>
  <select bind:value={() => agent, onpick}>
    {#if !inFile.agent && !inFile.agent_command}<option value="">Any installed</option>{/if}
    {#each Object.entries(AGENT_NAMES) as [value, words] (value)}<option {value}>{words}</option>{/each}
    <option value="command">A command</option>
  </select>
</label>
