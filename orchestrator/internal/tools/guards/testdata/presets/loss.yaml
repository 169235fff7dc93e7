description: Loss, corruption and jitter, under every verb
topology: {leaves: 2, spines: 2, hosts_per_leaf: 3}
nic: {payload: 1024, receive_buffers: 1, repost_time: 15us, rnr_wait: 10us}
traffic:
  - {name: writes, pattern: permutation, size: 150KB}
  - {name: reads, pattern: permutation, size: 40KB, operation: read, at: 5us}
  - {name: sends, pattern: incast, from: h1-h5, to: h0, size: 6KB, operation: send, repeat: 2}
  - {name: puts, pattern: incast, from: h0-h1, to: h4, size: 20KB, operation: put, repeat: 2}
  - {name: gets, pattern: incast, from: h3-h4, to: h2, size: 20KB, operation: get}
  - {name: atomics, pattern: incast, from: h3-h5, to: h1, size: 8, operation: fetch-op, repeat: 3}
faults:
  - {at: 0us, kind: loss, link: leaf0-spine0, rate: 2%}
  - {at: 0us, kind: corruption, link: leaf1-spine1, rate: 1%}
  - {at: 10us, kind: loss, link: h4-leaf1, rate: 5%, burst: 1us, for: 100us}
  - {at: 5us, kind: delay, link: leaf0-spine1, delay: 2us, jitter: 3us, for: 60us}
stop: 20ms
audit: true
