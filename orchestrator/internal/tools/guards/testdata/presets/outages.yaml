description: Links that fail, flap and fall silent in three tiers
topology: {pods: 2, leaves: 2, spines: 2, cores: 4, hosts_per_leaf: 2}
switch: {buffer: 4MiB, detection_delay: 3us, keepalive: 10us}
traffic:
  - {name: early, pattern: permutation, size: 400KB}
  - {name: late, pattern: permutation, size: 100KB, at: 120us}
faults:
  - {at: 15us, kind: link-down, link: leaf1-spine0, for: 40us}
  - {at: 10us, kind: flap, link: spine1-core2, period: 20us, for: 60us}
  - {at: 20us, kind: black-hole, link: leaf2-spine2, from: spine2, for: 150us}
  - {at: 25us, kind: link-down, link: h7-leaf3, for: 10us}
  - {at: 125us, kind: link-down, link: leaf0-spine1, from: leaf0, for: 30us}
stop: 20ms
audit: true
