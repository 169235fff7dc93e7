description: Every code of FEC, on good and on noisy links
topology:
  leaves: 2
  spines: 1
  hosts_per_leaf: 3
  link: {delay: 100ns}
  overrides:
    - {link: leaf0-spine0, fec: flex, ber: 1.0e-7}
    - {link: leaf1-spine0, fec: rs544, ber: 7e-4, rate: 400Gbps}
    - {node: h0, fec: rs528, ber: 1e-4}
    - {node: h1, fec: rs272, ber: 4e-4, fec_bypass: true}
    - {node: h2, ber: 1e-6}
    - {node: h3, fec: flex, ber: 1.0e-7, rate: 800Gbps}
    - {node: h4, fec: flex, ber: 6e-4}
switch: {detection_delay: 2us}
schemes: [gse, roce-spray, asi]
traffic:
  - {name: early, pattern: permutation, size: 1500KB}
  - {name: late, pattern: permutation, size: 500KB, at: 300us}
faults:
  - {at: 300us, kind: bit-errors, link: leaf0-spine0, ber: 6e-4, for: 100us}
  - {at: 50us, kind: link-down, link: h4-leaf1, for: 10us}
stop: 20ms
audit: true
