name: stored
description: A little of everything, so that most counters are above zero
topology:
  leaves: 2
  spines: 1
  hosts_per_leaf: 2
  gsos: spine0
  overrides: [{link: leaf0-spine0, fec: rs544, ber: 4e-4}]
switch: {buffer: 1MiB}
ecn: {kmin: 10KB, kmax: 50KB}
gsos: {start: converged}
schemes:
  - gse
  - {name: eager, base: roce, nic: {ack_timeout: 50us}, dcqcn: {cnp_gap: 0us, min_rate: 50Gbps}}
  - {name: circuits, base: fibre-channel, fibre_channel: {classes: [2, 2, 2, 4, 2, 2, 2, 2]}}
  - {name: scheduled, base: asi, congestion_control: rts-cts}
traffic:
  - {name: burst, pattern: incast, from: h1-h2, to: h0, size: 200KB}
  - {name: ring, pattern: allreduce, ranks: [h0, h2], size: 20KB}
  - {name: web, pattern: poisson, hosts: h0-h2, sizes: sizes.cdf, load: 5%, for: 10us}
  - {name: lost, pattern: flow, from: h3, to: h1, size: 1MB}
faults:
  - {at: 0us, kind: loss, link: h2-leaf1, rate: 2%, for: 30us}
  - {at: 20us, kind: node-down, node: h3}
expect:
  - gse.flows_failed == 1
  - eager.flows_failed == 1
  - circuits.flows_failed == 1
  - scheduled.flows_failed == 1
