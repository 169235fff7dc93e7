# What GSE's push buys and costs. A small push makes each step of a ring wait for a
# grant, and a large one floods the port of an incast. The default has the small
# one, and an extra round trip's worth for a source that has its port to itself.
description: GSE's push from 25 to 800 Gb/s, on rings and on a 128:1 incast
lab:
  topology: {leaves: 9, spines: 16, hosts_per_leaf: 16}
  traffic:
    - {name: work, pattern: allreduce, ranks: 8, jobs: 8, placement: random, size: 1MiB}
schemes:
  - gse
  - {name: small-push, base: gse, gse: {extra_push: 0}}
  - {name: large-push, base: gse, gse: {extra_push: 0, push: 512KB}}
  - roce-spray
seeds: 3
sweep:
  topology.link.rate: [25Gbps, 100Gbps, 400Gbps, 800Gbps]
  traffic:
    ring-64KiB: [{name: work, pattern: allreduce, ranks: 8, jobs: 8, placement: random, size: 64KiB}]
    ring-1MiB: [{name: work, pattern: allreduce, ranks: 8, jobs: 8, placement: random, size: 1MiB}]
    incast: [{name: work, pattern: incast, from: h16-h143, to: h0, size: 512KB}]
measures: [job_time_ns, peak_queue_bytes, fabric_pause_frames]
