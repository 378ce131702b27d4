// The process that tells the webhook one batch of news, which it reads on standard input. Its argument is the station.
import { json } from 'node:stream/consumers'
import { type Batch, deliver } from '../app/notify/deliver'

await deliver(process.argv[2] ?? '', (await json(process.stdin)) as Batch)
process.exit(0)
