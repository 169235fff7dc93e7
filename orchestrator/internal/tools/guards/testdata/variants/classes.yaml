description: Fibre Channel's classes of service, with lost frames and a failed link
topology: {leaves: 3, spines: 2, hosts_per_leaf: 3}
fibre_channel: {classes: [2, 1, 2, 3, 4, 6, 2, 2], fraction: 40%}
schemes:
  - fibre-channel
  - {name: intermix, base: fibre-channel, fibre_channel: {intermix: true, ee_credit: 8}, credits: {frames: 6}}
traffic:
  - {name: class1, pattern: incast, from: h3-h4, to: h0, size: 200KB, priority: 1, repeat: 2}
  - {name: class2, pattern: permutation, size: 100KB, priority: 2}
  - {name: class3, pattern: flow, from: h6, to: h0, size: 200KB, at: 10us}
  - {name: class4, pattern: incast, from: h5-h8, to: h1, size: 100KB, priority: 4}
  - {name: class6, pattern: multicast, from: h2, to: h4-h7, size: 200KB, priority: 5}
faults:
  - {at: 0us, kind: drop-nth, link: leaf0-spine0, frame: circuit, nth: 2}
  - {at: 0us, kind: loss, link: h6-leaf2, rate: 2%}
  - {at: 40us, kind: link-down, link: leaf1-spine1, for: 40us}
stop: 20ms
audit: true
