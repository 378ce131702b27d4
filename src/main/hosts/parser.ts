// The thread that parses one stream's flood of text.
import { workerData } from 'node:worker_threads'
import { SlotParser, type Slots } from '../instruments/protocols/stream/slots'

new SlotParser(workerData as Slots).serve()
