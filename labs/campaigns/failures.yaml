# An uplink, or a whole spine, fails for good under a permutation. Until the
# switches notice, spraying sends a part of every flow into it, while hashing
# loses all of a few flows. Keep-alives find a dead link within 250 us,
# whatever the delay. The points without a fault show what collisions alone cost.
description: Link and spine failure by detection delay
lab:
  topology: {leaves: 4, spines: 4, hosts_per_leaf: 4}
  traffic:
    - {name: permutation, pattern: permutation, size: 4MB}
schemes: [gse, roce, roce-spray]
seeds: 20
sweep:
  switch.detection_delay: [1us, 10us, 100us, 1ms]
  faults:
    link: [{at: 100us, kind: link-down, link: leaf0-spine0}]
    spine: [{at: 100us, kind: node-down, node: spine0}]
    none: []
measures: [job_time_ns, fault_cost_ns, recovery_ns, frames_lost_to_faults, flows_hurt, retransmitted_packets]
expect:
  - gse.flows_completed == 16
  - roce.flows_completed == 16
  - roce-spray.flows_completed == 16
