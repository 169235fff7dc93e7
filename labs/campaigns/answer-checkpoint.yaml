# One sender of an incast also sends to an idle host. A fabric that pauses the whole
# sender slows that flow too. Tuning could starve the incast, so read burst.span_ns as well.
description: "Another flow of an incast's sender, every scheme tuned"
lab:
  topology: {leaves: 4, spines: 8, hosts_per_leaf: 8, link: {rate: 100Gbps, delay: 1us}}
  switch: {buffer: 32MiB}
  traffic:
    - {name: burst, pattern: incast, from: h8-h15, to: h0, size: 4MB}
    - {name: other, pattern: flow, from: h8, to: h1, size: 2MB, at: 400us}
schemes: [gse, gse-sr, roce, roce-multiqp, roce-spray]
seeds: 20
tune: {minimise: other.span_ns, trials: 32, seeds: 2}
measures: [other.span_ns, burst.span_ns]
