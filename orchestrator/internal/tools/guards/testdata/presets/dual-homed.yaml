description: Hosts on two leaves, and mixed rates
topology:
  leaves: 4
  spines: 2
  hosts_per_leaf: 2
  leaves_per_host: 2
  overrides: [{node: spine0, rate: 400Gbps}, {node: h1, rate: 25Gbps}]
switch: {buffer: 4MiB, detection_delay: 3us}
traffic:
  - {name: mix, pattern: permutation, size: 300KB}
  - {name: burst, pattern: incast, from: h2-h3, to: h0, size: 300KB, at: 10us}
faults:
  - {at: 12us, kind: link-down, link: h0-leaf0, for: 40us}
  - {at: 5us, kind: slow-link, link: leaf3-spine0, rate: 10%, for: 60us}
stop: 20ms
audit: true
