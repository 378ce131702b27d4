#!/usr/bin/env node
// CommonJS, which spares Node the start of its loader for ES modules.
const path = require('node:path')
const { main } = require('../out/main/cli.js')

main(path.join(__dirname, '..'), process.argv.slice(2))
