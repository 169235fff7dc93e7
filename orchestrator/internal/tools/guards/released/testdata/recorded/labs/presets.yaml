format: 1
name: words
description: Every pattern, operation, kind of fault and type of frame, with the keys that only they take
topology:
  pods: 1
  leaves: 2
  spines: 2
  hosts_per_leaf: 2
  link:
    rate: 100Gbps
    delay: 1us
  uplink:
    rate: 100Gbps
    delay: 1us
  gsos: spine0
switch:
  buffer: 32MiB
  latency: 0ns
  detection_delay: 10us
  keepalive: 50us
  alpha: 1
queues:
  strict: [6, 7]
  weights: [1, 1, 1, 1, 1, 1, 1, 1]
balance:
  flowlet_gap: 64us
  flowlet_table: 4096
  spray: round-robin
  adaptive_step: 2us
nic:
  payload: 4KiB
  ack_timeout: 4ms
  retry_limit: 7
  queue_pairs: 1
  window: 0B
  ack_every: 1
  acks_with_data: false
  classify: dscp
  framing: rocev2
  short_message: 0B
  striping: false
  message_credits: false
  reorder_tolerance: 0ns
  receive_buffers: 0
  repost_time: 1us
  rnr_wait: 640us
  rnr_retry_limit: 1000
pfc:
  priorities: [3]
  alpha: 0.125
  threshold: 0B
  headroom: 0B
  resume_offset: 8KiB
  quanta: 65535
  watchdog: "off"
  detection_time: 200ms
  restoration_time: 200ms
ecn:
  kmin: 400KB
  kmax: 1.6MB
  pmax: 20%
dcqcn:
  cnp_gap: 4us
  defer_cnps: false
  g: 0.00390625
  initial_alpha: 1
  alpha_interval: 1us
  first_rate: 0bps
  decrease_interval: 4us
  decrease_gain: 0.5
  min_decrease_factor: 50%
  clamp_target: after-increase
  increase_interval: 300us
  byte_counter: 0B
  fast_recovery: 1
  additive_increase: 20Mbps
  hyper_increase: 200Mbps
  min_rate: 1Gbps
gse:
  header: after-mac
  parse_delay: 0ns
  priorities: 8
  dgsqs: on-demand
  max_dgsqs: 16384
  push: 4.3KB
  meter_grants: true
  backpressure: port
  backpressure_threshold: 0B
  waterline: 0B
  pktc_size: 8.5KB
  ingress_limit: 0B
  reorder_wait: 0ns
  grant_timeout: 0ns
  level_step: 500ns
  window: 2.5
gsos:
  start: discover
  retry: 50us
  patience: 1ms
credits:
  lanes: [0, 1, 2, 3, 4, 5, 6, 7]
  block: 64B
  buffer: 0B
  bypass: 0
  frames: 0
status:
  threshold: 0B
retry:
  buffer: 0B
  timeout: 0ns
  limit: 16
micropackets:
  size: 32B
arbitration:
  high:
    - priority: 6
      weight: 64
    - priority: 7
      weight: 64
  low:
    - priority: 0
      weight: 64
    - priority: 1
      weight: 64
    - priority: 2
      weight: 64
    - priority: 3
      weight: 64
    - priority: 4
      weight: 64
    - priority: 5
      weight: 64
  high_limit: 4
  shares: [10%, 10%, 10%, 10%, 10%, 10%, 10%, 10%]
fecn:
  threshold: 8
  full_scale: 0B
  marking_rate: 0
  packet_size: 0B
  victim_mask: hosts
cct:
  increase: 1
  limit: 255
  min: 0
  timer: 8us
  last_delay: 63
  table: geometric
injection:
  static_rate: false
  rate: 0bps
  burst: 0B
tcp:
  initial_window: 10
  min_timeout: 200us
manager:
  host: 0
  idle: 0ns
  admission: false
  rate: 0bps
fibre_channel:
  classes: [2, 2, 2, 2, 2, 2, 2, 2]
  ee_credit: 0
  fraction: 25%
  intermix: false
st:
  block: 16KiB
  memory: 0B
schemes:
  - name: gse
    base: gse
    load_balancing: pktc
    fabric_scheduling: gsp
    flow_control: pfc
    port_scheduling: strict-drr
    marking: none
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
  - name: gse-feedback
    base: gse-feedback
    load_balancing: pktc
    fabric_scheduling: gsp-feedback
    flow_control: pfc
    port_scheduling: strict-drr
    marking: none
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
  - name: gse-e2e
    base: gse-e2e
    load_balancing: pktc
    fabric_scheduling: nic
    flow_control: pfc
    port_scheduling: strict-drr
    marking: none
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
    gse:
      push: 8.6KB
  - name: roce
    base: roce
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
  - name: roce-dcqcn-paper
    base: roce-dcqcn-paper
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn-paper
    loss_recovery: go-back-n
    link_recovery: none
    ecn:
      kmin: 12.5KB
      kmax: 500KB
      pmax: 1%
    dcqcn:
      cnp_gap: 50us
      defer_cnps: true
      alpha_interval: 55us
      clamp_target: always
      increase_interval: 55us
      byte_counter: 10MB
      fast_recovery: 5
      additive_increase: 100Mbps
      hyper_increase: 500Mbps
      min_rate: 250Mbps
  - name: roce-multiqp
    base: roce-multiqp
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
    nic:
      queue_pairs: 16
  - name: roce-flowlet
    base: roce-flowlet
    load_balancing: flowlet
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
  - name: roce-spray
    base: roce-spray
    load_balancing: adaptive
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn
    loss_recovery: selective-repeat
    link_recovery: none
    nic:
      reorder_tolerance: 500us
  - name: roce-pfc
    base: roce-pfc
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: none
    congestion_control: none
    loss_recovery: go-back-n
    link_recovery: none
  - name: roce-ecn
    base: roce-ecn
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: none
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
  - name: ecmp
    base: ecmp
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: none
    port_scheduling: strict-drr
    marking: none
    congestion_control: none
    loss_recovery: go-back-n
    link_recovery: none
  - name: pause
    base: pause
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pause
    port_scheduling: strict-drr
    marking: none
    congestion_control: none
    loss_recovery: go-back-n
    link_recovery: none
  - name: roce-v1
    base: roce-v1
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: none
    congestion_control: none
    loss_recovery: go-back-n
    link_recovery: none
    nic:
      classify: pcp
      framing: rocev1
  - name: iwarp
    base: iwarp
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: none
    port_scheduling: strict-drr
    marking: none
    congestion_control: tcp
    loss_recovery: selective-repeat
    link_recovery: none
    tcp:
      initial_window: 32
  - name: infiniband
    base: infiniband
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: credits
    port_scheduling: two-table
    marking: fecn
    congestion_control: cct
    loss_recovery: go-back-n
    link_recovery: none
    nic:
      message_credits: true
    injection:
      static_rate: true
  - name: fibre-channel
    base: fibre-channel
    load_balancing: ecmp
    fabric_scheduling: circuits
    flow_control: buffer-credits
    port_scheduling: strict-drr
    marking: none
    congestion_control: end-to-end-credit
    loss_recovery: go-back-n
    link_recovery: none
  - name: asi
    base: asi
    load_balancing: source-route
    fabric_scheduling: none
    flow_control: status
    port_scheduling: min-bandwidth
    marking: none
    congestion_control: token-bucket
    loss_recovery: go-back-n
    link_recovery: retry
    credits:
      bypass: 16
  - name: gsn-st
    base: gsn-st
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: credits
    port_scheduling: interleave
    marking: none
    congestion_control: rts-cts
    loss_recovery: go-back-n
    link_recovery: retry
    nic:
      short_message: 2KiB
      striping: true
    credits:
      lanes: [1, 2, 2, 2, 3, 1, 0, 0]
      block: 32B
traffic:
  - name: flow
    pattern: flow
    from: h0
    to: h2
    size: 1KB
    operation: send
    at: 1us
    priority: 4
  - name: flow-2
    pattern: flow
    from: h0
    to: h2
    size: 1KB
    operation: read
    at: 0ns
    priority: 3
  - name: flow-3
    pattern: flow
    from: h0
    to: h2
    size: 1KB
    operation: put
    at: 0ns
    priority: 3
  - name: flow-4
    pattern: flow
    from: h0
    to: h2
    size: 1KB
    operation: get
    at: 0ns
    priority: 3
  - name: flow-5
    pattern: flow
    from: h0
    to: h2
    size: 8B
    operation: fetch-op
    at: 0ns
    priority: 3
  - name: incast
    pattern: incast
    from: all
    to: h0
    size: 1KB
    repeat: 2
    every: 5us
    at: 0ns
    priority: 3
  - name: multicast
    pattern: multicast
    from: h0
    to: h1-h3
    size: 1KB
    at: 0ns
    priority: 3
  - name: pingpong
    pattern: pingpong
    from: h0
    to: h3
    size: 1KB
    repeat: 2
    at: 0ns
    priority: 3
  - name: permutation
    pattern: permutation
    hosts: h0,h2-h3
    size: 1KB
    at: 0ns
    priority: 3
  - name: poisson
    pattern: poisson
    hosts: all
    sizes: websearch
    load: 1%
    at: 0ns
    for: 1ms
    priority: 3
  - name: poisson-2
    pattern: poisson
    hosts: all
    sizes: hadoop
    load: 1%
    at: 0ns
    for: 100us
    priority: 3
  - name: poisson-3
    pattern: poisson
    hosts: all
    sizes: alistorage
    load: 1%
    at: 0ns
    for: 100us
    priority: 3
  - name: poisson-4
    pattern: poisson
    hosts: all
    sizes: datamining
    load: 10%
    at: 0ns
    for: 1ms
    priority: 3
  - name: allreduce
    pattern: allreduce
    hosts: all
    size: 4KB
    ranks: "2"
    placement: random
    jobs: 2
    algorithm: tree
    iterations: 2
    compute: 1us
    at: 0ns
    priority: 3
  - name: allgather
    pattern: allgather
    size: 4KB
    ranks: all
    jobs: 1
    iterations: 1
    at: 0ns
    priority: 3
  - name: reducescatter
    pattern: reducescatter
    size: 4KB
    ranks: all
    jobs: 1
    iterations: 1
    at: 0ns
    priority: 3
  - name: alltoall
    pattern: alltoall
    size: 4KB
    ranks: all
    jobs: 1
    iterations: 1
    at: 0ns
    priority: 3
  - name: moe
    pattern: moe
    size: 4KB
    ranks: all
    jobs: 1
    skew: 2
    iterations: 1
    at: 0ns
    priority: 3
faults:
  - at: 5.816us
    kind: link-down
    link: leaf0-spine0
    from: leaf0
    for: 2.824us
  - at: 0ns
    kind: flap
    link: h1-leaf0
    period: 10us
    down: 1us
    for: 30us
  - at: 0ns
    kind: black-hole
    link: h2-leaf1
  - at: 0ns
    kind: loss
    link: leaf0-spine0
    rate: 1%
    burst: 1us
  - at: 0ns
    kind: corruption
    link: leaf0-spine0
    rate: 1%
  - at: 0ns
    kind: bit-errors
    link: leaf0-spine0
    ber: 1e-06
  - at: 0ns
    kind: delay
    link: leaf0-spine0
    delay: 1us
    jitter: 1us
  - at: 0ns
    kind: slow-link
    link: leaf0-spine0
    rate: 25Gbps
  - at: 0ns
    kind: node-down
    node: spine0
  - at: 0ns
    kind: gsos-down
  - at: 0ns
    kind: node-freeze
    node: spine1
  - at: 0ns
    kind: buffer-shrink
    node: leaf0
    by: 50%
  - at: 0ns
    kind: pause-storm
    node: h0
    priorities: [3]
  - at: 0ns
    kind: slow-receiver
    node: h1
    rate: 10Gbps
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: any
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: data
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: last-data
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: ack
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: nak
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: cnp
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: pause
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: xon
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: request
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: grant
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: notice
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: feedback
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: route
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: route-ack
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: probe
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: fec-choice
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: management
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: lldp
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: credit
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: port-status
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: link-ack
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: path
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: circuit
    nth: 2
  - at: 0ns
    kind: drop-nth
    link: leaf0-spine0
    frame: schedule
    nth: 2
mirror:
  to: h3
  match:
    - nak
  nodes:
    - leaf0
  session: 7
expect: []
seed: 1
stop: 1s
