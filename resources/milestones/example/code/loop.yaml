version: 1
gates:
  test: [node, frame-test.mjs]
