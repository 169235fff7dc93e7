# Four jobs of eight ranks, placed at random. Small collectives are bound by
# latency, and large ones by the fullest link.
description: "Small and large collectives, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: jobs, pattern: allreduce, ranks: 8, jobs: 4, placement: random, size: 4MiB}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
sweep:
  traffic.jobs.pattern: [allreduce, alltoall]
  traffic.jobs.size: [64KiB, 4MiB]
tune: {minimise: jobs.jct_ns, trials: 32, seeds: 2}
measures: [jobs.jct_ns, peak_queue_bytes]
