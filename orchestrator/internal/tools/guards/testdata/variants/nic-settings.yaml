description: The settings of NICs, queues and links, under an incast with a lossy link
topology: {leaves: 3, spines: 2, hosts_per_leaf: 2}
switch: {buffer: 1MiB}
pfc: {priorities: [2, 3]}
ecn: {kmin: 10KB, kmax: 80KB}
schemes:
  - {name: set-timeout, base: roce, nic: {ack_timeout: 60us, ack_every: 4, acks_with_data: true}}
  - {name: window, base: roce-multiqp, nic: {window: 10KB, queue_pairs: 4}}
  - {name: spray, base: roce-spray, load_balancing: spray, nic: {reorder_tolerance: 4us}}
  - {name: spray-random, base: roce, load_balancing: spray, balance: {spray: random}}
  - {name: flowlets, base: roce-flowlet, balance: {flowlet_gap: 1us, flowlet_table: 4}}
  - {name: eager, base: roce, dcqcn: {cnp_gap: 0us, first_rate: 50Gbps, byte_counter: 20KB, increase_interval: 5us, clamp_target: after-bytes}}
  - {name: eager-paper, base: roce-dcqcn-paper, dcqcn: {cnp_gap: 5us, byte_counter: 20KB, increase_interval: 5us, fast_recovery: 2}}
  - {name: threshold, base: roce-pfc, pfc: {threshold: 30KB, headroom: 20KB}}
  - {name: tcp-ecn, base: iwarp, marking: ecn, tcp: {initial_window: 4, min_timeout: 30us}}
  - {name: tcp-go-back-n, base: iwarp, loss_recovery: go-back-n}
  - {name: static-rate, base: roce, injection: {static_rate: true, rate: 30Gbps}}
  - {name: bucket, base: roce-pfc, congestion_control: token-bucket, injection: {burst: 50KB, rate: 20Gbps}}
  - {name: cct-linear, base: infiniband, cct: {table: linear, min: 1}, fecn: {victim_mask: all, packet_size: 512}}
  - {name: cct-quadratic, base: infiniband, cct: {table: quadratic}, fecn: {victim_mask: none, full_scale: 50KB}}
  - {name: bypass, base: infiniband, credits: {bypass: 1, buffer: 16KB}}
  - {name: admitted, base: asi, manager: {admission: true, host: 2}}
  - {name: hashed, base: asi, load_balancing: ecmp, link_recovery: none}
  - {name: retried, base: roce, link_recovery: retry, retry: {buffer: 20KB, limit: 1}}
  - {name: scheduled, base: roce-pfc, congestion_control: rts-cts, st: {memory: 32KiB, block: 8KiB}}
  - {name: shares, base: roce-pfc, port_scheduling: min-bandwidth, arbitration: {shares: [0%, 0%, 60%, 10%, 0%, 0%, 10%, 0%]}}
  - {name: tables, base: roce-pfc, port_scheduling: two-table, arbitration: {high: [{priority: 2, weight: 64}], high_limit: 1}}
  - {name: weights, base: roce-pfc, queues: {weights: [1, 1, 5, 1, 1, 1, 1, 1]}, nic: {classify: pcp}, switch: {latency: 300ns}}
traffic:
  - {name: burst, pattern: incast, from: h1-h5, to: h0, size: 250KB}
  - {name: reads, pattern: permutation, size: 100KB, operation: read, priority: 2, at: 10us}
faults:
  - {at: 0us, kind: loss, link: leaf1-spine0, rate: 1%}
stop: 20ms
audit: true
