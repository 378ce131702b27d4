# Creates the labels of .github/labels.json that the repository lacks. It changes and deletes none.
name: Labels

on:
  workflow_dispatch:
  push:
    paths: [.github/labels.json]

permissions:
  contents: read
  issues: write

jobs:
  labels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          present=$(gh label list --limit 1000 --json name --jq '.[].name')
          jq -r '.[] | [.name, .color, .description] | @tsv' .github/labels.json |
            while IFS=$'\t' read -r name color description; do
              grep -qixF -- "$name" <<< "$present" || gh label create "$name" --color "$color" --description "$description"
            done
