description: A controller that finds the fabric, follows failures and restarts, over links with FEC
topology:
  leaves: 2
  spines: 2
  hosts_per_leaf: 2
  gsos: spine1
  link: {delay: 200ns, fec: rs544, ber: 1.0e-7}
  overrides: [{link: leaf0-spine0, fec: flex}, {node: h2, fec: rs272}, {node: h3, fec_bypass: true}]
traffic:
  - {name: early, pattern: permutation, size: 200KB}
  - {name: late, pattern: permutation, size: 300KB, at: 130us}
faults:
  - {at: 0us, kind: loss, link: leaf1-spine1, rate: 10%, for: 30us}
  - {at: 100us, kind: link-down, link: leaf1-spine0, for: 30us}
  - {at: 135us, kind: bit-errors, link: leaf0-spine0, ber: 6e-4, for: 60us}
  - {at: 140us, kind: gsos-down, for: 30us}
stop: 20ms
audit: true
