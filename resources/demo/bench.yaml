version: 1
# For a real bench, replace each "simulator" line with the instrument's port:
#   serial: { path: COM4, baud: 9600 }
# The devices are made safe in this order, so the supply comes first.
devices:
  psu:
    profile: scpi-supply
    simulator: supply
    limits: { voltage: 0 V to 15 V, current: 0 A to 0.6 A }
  board:
    profile: demo-board
    simulator: board
    limits: { load: 0 A to 1 A }
  dmm:
    profile: scpi-meter
    simulator: meter
  log:
    profile: demo-logger
    simulator: logger
