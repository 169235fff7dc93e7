# The one lab that is deployed for all pages.
topology: {leaves: 2, spines: 1, hosts_per_leaf: 3}
schemes: [roce]
linux:
  - {hosts: h0-h1}
traffic:
  - {name: cross, pattern: flow, from: h2, to: h3, size: 100KB}
