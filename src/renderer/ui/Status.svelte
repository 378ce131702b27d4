<!-- A verdict or a state: always a word with a shape, and strong colour only when it is abnormal. -->
<script lang="ts">
  import Ban from '@lucide/svelte/icons/ban'
  import Check from '@lucide/svelte/icons/check'
  import CircleDashed from '@lucide/svelte/icons/circle-dashed'
  import CircleQuestionMark from '@lucide/svelte/icons/circle-question-mark'
  import FlaskConical from '@lucide/svelte/icons/flask-conical'
  import Minus from '@lucide/svelte/icons/minus'
  import ShieldCheck from '@lucide/svelte/icons/shield-check'
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import X from '@lucide/svelte/icons/x'
  import Zap from '@lucide/svelte/icons/zap'
  import type { BenchState } from '../../shared/model/bench'
  import type { Verdict } from '../../shared/model/run'
  import type { RequirementStatus } from '../../shared/model/workspace'

  interface Props {
    value: Verdict | RequirementStatus | BenchState
    /** Whether it was reached in a simulation. */
    simulated?: boolean
    marginal?: boolean
    large?: boolean
    /** Shows only the shape, where the word has no room. */
    compact?: boolean
  }
  let { value, simulated = false, marginal = false, large = false, compact = false }: Props = $props()

  const LOOKS = {
    PASS: [Check, 'good'],
    FAIL: [X, 'alarm'],
    INCONCLUSIVE: [CircleQuestionMark, 'warn'],
    UNTESTED: [CircleDashed, 'plain'],
    BLOCKED: [Ban, 'warn'],
    IDLE: [Minus, 'plain'],
    SAFE: [ShieldCheck, 'good'],
    LIVE: [Zap, 'live'],
    UNCONFIRMED: [TriangleAlert, 'alarm'],
    UNKNOWN: [CircleQuestionMark, 'alarm'],
  } as const

  const [Icon, tone] = $derived.by(() => {
    if (value === 'PASS' && marginal) return [TriangleAlert, 'warn'] as const
    return value === 'PASS' && simulated ? ([compact ? Check : FlaskConical, 'sim'] as const) : LOOKS[value]
  })
  const words = $derived(`${value}${simulated ? ' in simulation' : ''}${marginal ? ', marginal' : ''}`)
</script>

<span class={['status', tone, { large, compact }]} title={compact ? words : undefined}>
  <Icon size={large ? 24 : 15} strokeWidth={2.5} /><span class={{ unseen: compact }}>{words}</span>
</span>

<style>
  .status {
    position: relative;
    display: inline-flex;
    align-items: baseline;
    gap: 0.35em;
    border-radius: 4px;
    font-size: var(--status-size, var(--text-s));
    font-weight: 600;
    white-space: nowrap;
  }
  .status :global(svg) {
    align-self: center;
  }
  .large {
    font-size: 1.6rem;
    letter-spacing: -0.01em;
  }
  .plain {
    color: var(--muted);
  }
  .good {
    color: var(--good);
  }
  .sim {
    color: var(--sim);
  }
  .warn,
  .live,
  .alarm {
    padding: 0 0.45em 0 0.3em;
  }
  .warn,
  .live {
    background: var(--caution);
    color: var(--on-caution);
  }
  .alarm {
    background: var(--alarm);
    color: #fff;
  }
  .compact {
    gap: 0;
    padding: 2px;
  }
</style>
