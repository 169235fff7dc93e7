description: Lasting connections to a host that restarts and to one that is gone for good, through switches with latency
topology: {leaves: 2, spines: 2, hosts_per_leaf: 3}
switch: {buffer: 2MiB, detection_delay: 2us, latency: 400ns}
nic: {ack_timeout: 60us, retry_limit: 2, receive_buffers: 2, repost_time: 10us, rnr_wait: 30us, rnr_retry_limit: 2}
traffic:
  - {name: writes, pattern: incast, from: h0-h1, to: h3, size: 20KB, repeat: 4, every: 40us}
  - {name: reads, pattern: incast, from: h3-h4, to: h0, size: 60KB, operation: read, repeat: 4, every: 30us}
  - {name: sends, pattern: incast, from: h0-h4, to: h5, size: 5KB, operation: send, repeat: 4, every: 10us}
  - {name: puts, pattern: incast, from: h3, to: h1, size: 20KB, operation: put, repeat: 3, every: 50us}
  - {name: gets, pattern: incast, from: h3-h4, to: h2, size: 30KB, operation: get, repeat: 3, every: 45us}
  - {name: to-the-dead, pattern: incast, from: h0-h2, to: h4, size: 200KB, repeat: 2, every: 60us}
  - {name: lasting, pattern: pingpong, from: h2, to: h3, size: 2KB, repeat: 12}
faults:
  - {at: 25us, kind: node-down, node: h3, for: 8us}
  - {at: 35us, kind: node-down, node: h4}
  - {at: 0us, kind: loss, link: leaf0-spine1, rate: 2%}
stop: 2ms
audit: true
