format: 1
name: stored
description: A little of everything, so that most counters are above zero
topology:
  pods: 1
  leaves: 2
  spines: 1
  hosts_per_leaf: 2
  link:
    rate: 100Gbps
    delay: 1us
  uplink:
    rate: 100Gbps
    delay: 1us
  overrides:
    - link: leaf0-spine0
      fec: rs544
      ber: 0.0004
  gsos: spine0
switch:
  buffer: 1MiB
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
  kmin: 10KB
  kmax: 50KB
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
  start: converged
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
  - name: eager
    base: roce
    load_balancing: ecmp
    fabric_scheduling: none
    flow_control: pfc
    port_scheduling: strict-drr
    marking: ecn
    congestion_control: dcqcn
    loss_recovery: go-back-n
    link_recovery: none
    nic:
      ack_timeout: 50us
    dcqcn:
      cnp_gap: 0ns
      min_rate: 50Gbps
  - name: circuits
    base: fibre-channel
    load_balancing: ecmp
    fabric_scheduling: circuits
    flow_control: buffer-credits
    port_scheduling: strict-drr
    marking: none
    congestion_control: end-to-end-credit
    loss_recovery: go-back-n
    link_recovery: none
    fibre_channel:
      classes: [2, 2, 2, 4, 2, 2, 2, 2]
  - name: scheduled
    base: asi
    load_balancing: source-route
    fabric_scheduling: none
    flow_control: status
    port_scheduling: min-bandwidth
    marking: none
    congestion_control: rts-cts
    loss_recovery: go-back-n
    link_recovery: retry
    credits:
      bypass: 16
traffic:
  - name: burst
    pattern: incast
    from: h1-h2
    to: h0
    size: 200KB
    repeat: 1
    at: 0ns
    priority: 3
  - name: ring
    pattern: allreduce
    size: 20KB
    ranks: h0,h2
    jobs: 1
    algorithm: ring
    iterations: 1
    at: 0ns
    priority: 3
  - name: web
    pattern: poisson
    hosts: h0-h2
    sizes: input.sizes.cdf
    load: 5%
    at: 0ns
    for: 10us
    priority: 3
  - name: lost
    pattern: flow
    from: h3
    to: h1
    size: 1MB
    at: 0ns
    priority: 3
faults:
  - at: 0ns
    kind: loss
    link: h2-leaf1
    rate: 2%
    for: 30us
  - at: 20us
    kind: node-down
    node: h3
expect:
  - gse.flows_failed == 1
  - eager.flows_failed == 1
  - circuits.flows_failed == 1
  - scheduled.flows_failed == 1
seed: 1
stop: 1s
