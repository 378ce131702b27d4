// The process that tells the webhook one batch of news, which it reads on standard input. Its argument is the station.
import { json } from 'node:stream/consumers'
import { type Batch, deliver } from '../app/notify/deliver'

void json(process.stdin)
  .then((batch) => deliver(process.argv[2] ?? '', batch as Batch))
  .then(() => process.exit(0))
