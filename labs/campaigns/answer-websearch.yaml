# Flows of very different sizes arrive at random. A scheme tuned for the tail
# could pay for it elsewhere, so read the median and the large flows as well.
description: "Web search flows at 60% load, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: web, pattern: poisson, sizes: websearch, load: 60%, for: 3ms}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
tune: {minimise: web.slowdown_p99, trials: 32, seeds: 3}
measures: [web.slowdown_p99, web.slowdown_p50, web.large_slowdown_p99]
