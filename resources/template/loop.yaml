# The loop's settings. They are yours to change, and never the agent's.
version: 1

# claude, codex or gemini, with an optional `model`. Or `agent_command`, which gets the prompt on standard input.
{{agentSetting}}

# sequential, continuous, nanoclaw, infinite, ralphinho or milestone.
pattern: {{pattern}}

# true stops the loop for your review; false is software only. A device in bench.yaml always means true.
{{hardwareSetting}}

# Commands by name, as in `test: [npm, test]`. They run in order after each iteration, and must need no device.
# Work is committed only when all of them pass.
{{codeChecksSetting}}

# The loop stops at the first of these. The cost is in US dollars.
max_runs: 5
max_cost: 10.00
max_time: 2 h
