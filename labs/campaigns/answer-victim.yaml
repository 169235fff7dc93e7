# The victim shares two leaves with an incast, but not its receiver. A scheme
# tuned for the victim could starve the incast, so read burst.span_ns as well.
description: "A flow beside an incast, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: burst, pattern: incast, from: "h8-h14,h16-h23", to: h0, size: 4MB}
    - {name: victim, pattern: flow, from: h15, to: h1, size: 2MB, at: 1ms}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
tune: {minimise: victim.span_ns, trials: 32, seeds: 2}
measures: [victim.span_ns, burst.span_ns, peak_queue_bytes]
