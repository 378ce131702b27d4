import type { Group } from './group'

export const LOOP: Group[] = [
  {
    title: 'The file',
    under: [''],
    meanings: {
      version: 'Always `1`.',
      agent: '`claude`, `codex` or `gemini`. The default is the first that is installed.',
      agent_command: '[Any other agent](agents.md#another-agent), as text or a list of words.',
      model: 'Passed to the agent as `--model`.',
      gates: 'The [code checks](code-checks.md), each as a name and a command.',
      pattern: '[Which pattern](patterns.md): `sequential` unless given.',
      hardware: 'Whether the project has hardware. A device in bench.yaml always means `true`.',
      cleanup: '`false` leaves out the agent that tidies the code.',
      max_runs: 'The most iterations: 5 unless given. Waiting out a rate limit uses none.',
      max_cost:
        'The most dollars: 10.00 unless given. One reply can overshoot it, and it cannot limit an unknown cost.',
      max_time: 'The longest to work: 2 h unless given. Time spent paused or waiting for you does not count.',
      idle_time: 'How long an agent may print nothing: 30 min unless given.',
      gate_time: 'How long a code check may run: 30 min unless given.',
      prices: 'Dollars for a million tokens, to [estimate the cost](agents.md#cost).',
      network: 'More servers, as `host:port`, that [confined programs may reach](security.md#the-network).',
      worktree_setup: 'A command to run in each new git worktree, such as `npm ci`.',
      milestone: 'For `milestone`: the name of the milestone.',
      merge_strategy: 'For `continuous`: `squash` (the default), `merge` or `rebase`.',
      ci_retry_max: 'For `continuous`: the most repairs of one pull request. The default is 2.',
      ci_start_time:
        'For `continuous`: how long CI has to show its first check. The default is 2 min. Lower it if there is no CI.',
      inner: 'For `nanoclaw`: the pattern that `next` runs. The default is `sequential`.',
      claw_session: 'For `nanoclaw`: the name of its history, of up to 64 letters, digits, spaces, dots and dashes.',
      spec: 'For `infinite` and `ralphinho`: the file to work from. The default is PROJECT_SPEC.md, or else PROJECT.md.',
      batch_size: 'For `infinite` and `ralphinho`: how many agents work at once. The default is 3, and the most 32.',
      count: 'For `infinite`: how many variants to make. The default is as many as the budget allows.',
      directions: 'For `infinite`: your own direction for each variant.',
      max_passes: 'For `ralphinho`: how often a work unit is tried. The default is 3.',
    },
  },
  {
    title: 'A code check that runs in a folder',
    under: ['gates.NAME'],
    meanings: {
      run: 'The command.',
      in: 'The folder to run it in.',
    },
  },
  {
    title: 'Prices',
    under: ['prices'],
    meanings: {
      input: 'Dollars for a million input tokens.',
      output: 'Dollars for a million output tokens.',
      cached: 'Dollars for a million cached input tokens.',
    },
  },
]
