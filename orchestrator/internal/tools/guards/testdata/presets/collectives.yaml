description: Collectives and random arrivals, with single frames lost
topology: {leaves: 2, spines: 2, hosts_per_leaf: 3}
traffic:
  - {name: ring, pattern: allreduce, ranks: [h0, h3, h1, h4], size: 100KB, iterations: 2, compute: 5us}
  - {name: tree, pattern: allreduce, algorithm: tree, size: 20KB}
  - {name: experts, pattern: moe, size: 30KB}
  - {name: ping, pattern: pingpong, from: h2, to: h5, size: 64, repeat: 4}
  - {name: copies, pattern: multicast, from: h5, to: h0-h3, size: 30KB}
  - {name: storage, pattern: poisson, sizes: alistorage, load: 10%, for: 60us}
faults:
  - {at: 0us, kind: drop-nth, link: h0-leaf0, frame: last-data, nth: 2}
  - {at: 0us, kind: drop-nth, link: h3-leaf1, frame: ack, nth: 3}
  - {at: 0us, kind: drop-nth, link: leaf0-spine0, frame: data, nth: 9}
  - {at: 0us, kind: drop-nth, link: leaf1-spine1, frame: grant}
  - {at: 0us, kind: drop-nth, link: leaf0-spine1, frame: request}
  - {at: 0us, kind: drop-nth, link: h1-leaf0, frame: nak}
  - {at: 0us, kind: drop-nth, link: h4-leaf1, frame: credit, nth: 2}
  - {at: 0us, kind: drop-nth, link: h4-leaf1, frame: schedule}
  - {at: 0us, kind: drop-nth, link: h2-leaf0, frame: path}
stop: 20ms
audit: true
