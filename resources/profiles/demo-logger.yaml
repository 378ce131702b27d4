version: 1
description: The demo's data logger, which streams both sides of the regulator board
protocol: stream
simulator: logger
timeout: 1 s
channels:
  - { name: vin, description: The board's input voltage, unit: V }
  - { name: iin, description: The board's input current, unit: A }
  - { name: rail, description: The 3.3 V rail, unit: V }
  - { name: load, description: The current in the load, unit: A }
safe: none
