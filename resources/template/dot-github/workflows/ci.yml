# The code checks that loop.yaml had at set-up. When you change them there, change them here.
name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  gates:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
{{steps}}
