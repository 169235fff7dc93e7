description: Nodes that restart, freeze and lose memory
topology: {leaves: 3, spines: 2, hosts_per_leaf: 2}
switch: {buffer: 2MiB, detection_delay: 3us}
nic: {retry_limit: 2, ack_timeout: 80us}
traffic:
  - {name: early, pattern: permutation, size: 400KB}
  - {name: burst, pattern: incast, from: h2-h5, to: h0, size: 100KB, at: 30us}
  - {name: late, pattern: permutation, size: 50KB, at: 150us}
faults:
  - {at: 15us, kind: node-down, node: spine1, for: 30us}
  - {at: 25us, kind: node-down, node: h3, for: 20us}
  - {at: 50us, kind: node-freeze, node: spine0, for: 8us}
  - {at: 30us, kind: buffer-shrink, node: leaf0, by: 90%, for: 50us}
  - {at: 153us, kind: node-down, node: leaf2, for: 20us}
stop: 20ms
audit: true
