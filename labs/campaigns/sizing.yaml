# How much packet memory does each scheme need to come within 5% of its own best
# on an incast? The sweep asks that for a small and a large one.
description: The least buffer with which each scheme takes an incast
lab:
  topology: {leaves: 3, spines: 4, hosts_per_leaf: 8}
  traffic:
    - {name: burst, pattern: incast, from: h8-h11, to: h0, size: 500KB}
schemes: [gse, roce, uet]
seeds: 3
sweep:
  traffic.burst.from: {4: h8-h11, 16: h8-h23}
sizing:
  key: switch.buffer
  values: 100KB..32MB
