description: A controller that must go on without a dead spine and a dead host, and sends new tables when they appear
topology: {pods: 2, leaves: 2, spines: 2, cores: 2, hosts_per_leaf: 2, gsos: core0}
switch: {buffer: 1MiB, detection_delay: 2us, latency: 200ns}
gsos: {retry: 10us, patience: 60us}
pfc: {quanta: 4000}
schemes:
  - gse
  - roce
  - ecmp
  - infiniband
  - {name: converged, base: gse, gsos: {start: converged}}
traffic:
  - {name: early, pattern: permutation, hosts: h0-h6, size: 300KB}
  - {name: late, pattern: permutation, size: 200KB, at: 400us}
  - {name: last, pattern: permutation, size: 100KB, at: 700us}
faults:
  - {at: 0us, kind: node-down, node: spine3, for: 300us}
  - {at: 0us, kind: node-down, node: h7, for: 250us}
  - {at: 0us, kind: loss, link: spine0-core0, rate: 20%, for: 200us}
  - {at: 20us, kind: link-down, link: leaf1-spine1, for: 30us}
  - {at: 405us, kind: node-down, node: leaf0, for: 10us}
  - {at: 550us, kind: gsos-down, for: 20us}
  - {at: 560us, kind: node-down, node: spine2, for: 20us}
stop: 5ms
audit: true
