# Stands in for a larger lab in containers, with the names that the pages use.
name: manual
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
schemes: [roce]
traffic:
  - {name: lone, pattern: flow, from: h0, to: h1, size: 100KB}
