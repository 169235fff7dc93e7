# One uplink of a permutation fails for good. Every scheme keeps its automatic
# timers. A setting that suits two seeds often fails on a third, so trials have four.
description: "The answer: an uplink that is down, silent, lossy or slow, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: permutation, pattern: permutation, size: 4MB}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
sweep:
  faults:
    down: [{at: 50us-150us, kind: link-down, link: leaf0-spine0}]
    silent: [{at: 50us-150us, kind: black-hole, link: leaf0-spine0}]
    lossy: [{at: 0us, kind: loss, link: leaf0-spine0, rate: 1%}]
    slow: [{at: 0us, kind: slow-link, link: leaf0-spine0, rate: 25%}]
tune: {minimise: job_time_ns, trials: 32, seeds: 4}
measures: [job_time_ns, retransmitted_packets, ack_timeouts]
