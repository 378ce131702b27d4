// The process that tells the webhook one batch of news, which it reads on standard input.
import { json } from 'node:stream/consumers'
import { type Batch, deliver } from '../app/notify/deliver'

await deliver((await json(process.stdin)) as Batch)
process.exit(0)
