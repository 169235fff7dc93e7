# Every host sends one message and receives one: a test of load balancing alone.
description: "A permutation, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: permutation, pattern: permutation, size: 4MB}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
tune: {minimise: job_time_ns, trials: 32, seeds: 2}
measures: [job_time_ns, peak_queue_bytes]
