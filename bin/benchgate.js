#!/usr/bin/env node
// CommonJS, since Node takes a third longer to start an ES module.
const path = require('node:path')
const { main } = require('../out/main/cli.js')

main(path.join(__dirname, '..'), process.argv.slice(2))
