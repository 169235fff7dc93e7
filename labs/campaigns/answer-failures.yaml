# One uplink of a permutation fails for good. Beside the default space of its mechanisms, a
# scheme that waits for late packets may fix that wait, so that no verdict hangs on the automatic one.
# A setting that suits two seeds often fails on a third, so trials have four.
description: "An uplink that is down, silent, lossy or slow, every scheme tuned"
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
tune:
  minimise: job_time_ns
  trials: 32
  seeds: 4
  schemes:
    gse: &gse
      nic.window: 16KB..1MB
      gse.window: 1..8
      gse.push: [0, 4300..128KB]
      gse.pktc_size: 4300..64KB
      gse.reorder_wait: 8us..64us
    gse-sr: *gse
    roce-spray:
      nic.window: 16KB..1MB
      ecn.kmin: 12KB..800KB
      ecn.kmax: 200KB..6400KB
      dcqcn.increase_interval: 10us..900us
      dcqcn.additive_increase: 10Mbps..2Gbps
      balance.adaptive_step: 500ns..8us
      nic.reorder_tolerance: 8us..64us
measures: [job_time_ns, retransmitted_packets, ack_timeouts]
