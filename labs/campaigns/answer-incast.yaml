# The receiver's link limits every scheme alike, so the time shows what a scheme
# wastes, and the peaks show where the data waits.
description: "Incasts of small and large messages, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: burst, pattern: incast, from: h8-h31, to: h0, size: 2MB}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
sweep:
  traffic.burst.size: [16KB, 2MB]
tune: {minimise: job_time_ns, trials: 32, seeds: 2}
measures: [job_time_ns, peak_queue_bytes, peak_buffer_bytes]
