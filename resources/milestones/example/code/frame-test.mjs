import assert from 'node:assert/strict'
import { payloadOf } from './frame.mjs'

assert.deepEqual(payloadOf([0x10, 0x20, 0xd0]), [0x10, 0x20])
assert.equal(payloadOf([0x11, 0x20, 0xd0]), null)
assert.equal(payloadOf([0x00]), null)
