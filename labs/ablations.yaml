# GSE with one of its two halves taken away. Spraying is what speeds up the
# permutation. Grants are what keeps the later incast at its senders. Without
# them ECN and DCQCN have to, and by then it has filled most of the last switch.
name: ablations
description: Spraying without grants, and grants without spraying
topology: {leaves: 8, spines: 8, hosts_per_leaf: 8}
schemes:
  - gse
  - {name: spraying-only, base: gse, fabric_scheduling: none, marking: ecn}
  - {name: grants-only, base: gse, load_balancing: ecmp}
  - roce
traffic:
  - {name: permutation, pattern: permutation, size: 4MB}
  - {name: incast, pattern: incast, from: h8-h39, to: h0, size: 2MB, at: 2ms}
  - {name: victim, pattern: flow, from: h40, to: h1, size: 2MB, at: 2.5ms}
expect:
  - spraying-only.permutation.job_time_ns <= 1.1 * gse.permutation.job_time_ns
  - grants-only.permutation.job_time_ns >= 2 * gse.permutation.job_time_ns
  - gse.fabric_pause_frames == 0
  - spraying-only.peak_queue_bytes >= 10 * gse.peak_queue_bytes
  - grants-only.peak_queue_bytes <= 1MB
  - grants-only.victim.fct_p99_ns <= 2 * gse.victim.fct_p99_ns
