description: Circuits, groups, routes and bookings whose hosts, manager or switches restart, under the automatic timers
topology: {leaves: 3, spines: 2, hosts_per_leaf: 3}
switch: {buffer: 2MiB, detection_delay: 2us}
nic: {retry_limit: 1}
fibre_channel: {classes: [2, 1, 2, 3, 4, 6, 2, 2]}
pfc: {priorities: [1, 3, 4, 5]}
schemes:
  - fibre-channel
  - {name: admitted, base: asi, manager: {admission: true, host: 3, rate: 60Gbps}}
  - {name: managed, base: asi, manager: {host: 7}}
  - gsn-st
  - gse-e2e
  - iwarp
traffic:
  - {name: circuits, pattern: incast, from: h3-h6, to: h0, size: 100KB, priority: 1, repeat: 2, every: 60us}
  - {name: fractions, pattern: incast, from: h0-h2, to: h7, size: 100KB, priority: 4, repeat: 2, every: 50us}
  - {name: group, pattern: multicast, from: h2, to: h3-h8, size: 600KB, priority: 5}
  - {name: one-packet, pattern: multicast, from: h1, to: h4-h5, size: 1KB, priority: 5}
  - {name: reads, pattern: permutation, size: 100KB, operation: read, at: 15us}
  - {name: puts, pattern: incast, from: h4-h5, to: h7, size: 10KB, operation: put, at: 45us}
faults:
  - {at: 20us, kind: node-down, node: h3, for: 8us}
  - {at: 40us, kind: node-down, node: h7}
  - {at: 30us, kind: node-down, node: spine0, for: 10us}
  - {at: 5us, kind: slow-receiver, node: h8, rate: 20Gbps, for: 50us}
  - {at: 0us, kind: loss, link: h5-leaf1, rate: 3%}
stop: 30ms
audit: true
