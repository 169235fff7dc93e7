# One uplink loses frames at random and keeps its carrier. GSE sprays every flow
# of that leaf over it, and its NICs go back N for each loss; hashing exposes only
# a few flows, and roce-spray resends only what was lost. gse-selective is gse-sr,
# which is GSE with that NIC.
description: A lossy uplink by its loss rate
lab:
  topology: {leaves: 4, spines: 4, hosts_per_leaf: 4}
  traffic:
    - {name: permutation, pattern: permutation, size: 4MB}
  faults:
    - {at: 0us, kind: loss, link: leaf0-spine0, rate: 1%}
schemes:
  - gse
  - {name: gse-selective, base: gse-sr}
  - roce
  - roce-spray
seeds: 20
sweep:
  faults.0.rate: [0%, 0.01%, 0.1%, 1%, 10%]
measures: [job_time_ns, permutation.fct_p50_ns, retransmitted_packets, flows_hurt]
expect:
  - gse.flows_completed == 16
  - roce.flows_completed == 16
  - roce-spray.flows_completed == 16
