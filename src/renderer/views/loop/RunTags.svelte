<script lang="ts">
  import type { LoopRun } from '../../../shared/model/loop'
  import Tag from '../../ui/Tag.svelte'

  let { run }: { run: LoopRun } = $props()
</script>

<Tag>{run.agent}</Tag>
<Tag>{run.pattern}</Tag>
<Tag tone={run.confined ? 'plain' : 'warn'}>{run.confined ? 'confined' : 'unconfined'}</Tag>
