description: Messages striped over parallel links to two leaves, into an incast, while links and a leaf fail
topology:
  links:
    - {link: h0-leaf0, parallel: 2}
    - h0-leaf1
    - h1-leaf0
    - {link: h1-leaf1, rate: 25Gbps}
    - h2-leaf2
    - h2-leaf3
    - {link: h3-leaf2, parallel: 2}
    - h4-leaf3
    - leaf0-spine0
    - {link: leaf1-spine0, parallel: 2}
    - {link: leaf2-spine0, parallel: 2}
    - leaf3-spine0
switch: {buffer: 2MiB, detection_delay: 2us}
nic: {striping: true}
traffic:
  - {name: mix, pattern: permutation, size: 300KB}
  - {name: burst, pattern: incast, from: h2-h4, to: h1, size: 300KB, at: 5us}
  - {name: reads, pattern: permutation, size: 60KB, operation: read, at: 30us}
  - {name: short, pattern: incast, from: h0, to: h2, size: 3KB, repeat: 10, every: 5us}
faults:
  - {at: 10us, kind: link-down, link: h0-leaf0.1, for: 30us}
  - {at: 25us, kind: link-down, link: h1-leaf1, for: 20us}
  - {at: 50us, kind: node-down, node: leaf1, for: 15us}
stop: 2ms
audit: true
