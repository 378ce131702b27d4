// A small milestone's papers. Agents are scripted as text, so they are given these as JSON.
export const CONTRACT = `# Contract

## Goal [goal]

The answer is right.

## Scope [scope]

Only the answer.

## What done means [done]

- DONE-1: answer.txt holds 42.

## Evidence required [evidence]

- The code check "test" passes.

## Must not claim [must_not_claim]

- "production ready", "可以量产"
`

const head = (role: string) => `# Report\n\n- role: ${role}\n- role_completion_status: 1\n`

export const DESIGN = `${head('architect')}
## Boundaries [boundaries]

One file.

## Interfaces [interfaces]

Its text.

## Data flow [data_flow]

From the file to the check.

## Risks [risks]

A line end.

## Trade-offs [trade_offs]

No parser.
`

export const BUILT = `${head('implementer')}
## Design [design]

As designed.

## Changed files [changed_files]

- \`answer.txt\`: the answer

## Commands [commands]

| Command | Result |
| --- | --- |
| \`node check.cjs\` | exit 0 |

## Claims [claims]

| Claim | Evidence |
| --- | --- |
| The answer is 42 | \`answer.txt:1\`, gate:test |
`

export const evaluation = (done = 'pass | `answer.txt`, gate:test') => `${head('evaluator')}
## Procedure [procedure]

1. Read the file, and run the check.

## Items [items]

| Item | Result | Evidence |
| --- | --- | --- |
| DONE-1 | ${done} |
| EVIDENCE-1 | pass | gate:test |
`
