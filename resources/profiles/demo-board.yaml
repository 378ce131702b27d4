version: 1
description: The test port of the demo's 3.3 V regulator board
protocol: lines
simulator: board
timeout: 500 ms
identity: { query: "ID?", expect: BUCK33 }
operations:
  load:
    description: Set the load on the rail
    class: write
    send: "LOAD {value}"
    ack: OK
    readback: "LOAD?"
    unit: A
    decimals: 3
  load_setting: { description: The load that is set, class: read, query: "LOAD?", unit: A }
  power_good: { description: Whether the rail is up, class: read, query: "PGOOD?" }
  temperature: { description: The regulator's temperature, class: read, query: "TEMP?", unit: °C }
safe:
  - { set: load, to: 0 A }
  - { measure: load_setting, expect: 0 A }
