import { expect, test } from 'vitest'
import { Inventory } from '../../src/main/instruments/labgrid/inventory'
import { heardSchema } from '../../src/main/instruments/labgrid/wire'
import { fakeLabgrid } from '../support/labgrid/fake'
import { testClient } from './client'

testClient(fakeLabgrid)

test.each([
  ['rack*', 'rack.1', true],
  ['*1', '.rack1', true],
  ['rack?', 'rack12', false],
  ['Rack*', 'rack1', false],
  ['rack[!1]', 'rack1', false],
  ['rack[!1]', 'rack2', true],
  ['rack (a)*', 'rack (a) 1', true],
  ['{a,b}*', 'a1', false],
  ['a|b*', 'a', false],
  ['!a*', 'b', false],
])('the pattern %s, on the group %s, matches as in labgrid: %s', (pattern, group, matches) => {
  const inventory = new Inventory()
  const updates = [
    { place: { name: 'b1', matches: [{ exporter: '*', group: pattern, cls: '*' }] } },
    { resource: { path: { exporter: 'pc', group, name: 'psu' }, cls: 'NetworkService' } },
  ]
  for (const update of heardSchema.parse({ updates }).updates) inventory.apply(update)
  expect(inventory.places[0].resources).toHaveLength(matches ? 1 : 0)
})
