#!/usr/bin/env node
import { fileURLToPath } from 'node:url'
import { main } from '../out/main/cli.js'

await main(fileURLToPath(new URL('..', import.meta.url)), process.argv.slice(2))
