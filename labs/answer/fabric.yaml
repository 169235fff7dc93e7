# The fabric and the schemes of the answer: 256 GPUs in servers of eight, two servers to a leaf.
# Five fabrics are crossed with two NICs. A name that ends in -sr has selective repeat in the
# place of go-back-N. roce-weighted always has it, since its fabric reorders packets.
topology:
  leaves: 16
  spines: 16
  hosts_per_leaf: 16
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 8, rate: 3600Gbps, delay: 500ns}
switch: {buffer: 64MB}
schemes:
  - gse
  - gse-sr
  - gse-e2e
  - {name: gse-e2e-sr, base: gse-e2e, loss_recovery: selective-repeat}
  - roce
  - {name: roce-sr, base: roce, loss_recovery: selective-repeat}
  - roce-multiqp
  - {name: roce-multiqp-sr, base: roce-multiqp, loss_recovery: selective-repeat}
  - roce-weighted
  - uet
  - mrc
  - hpcc
traffic:
  - {name: job, pattern: permutation, size: 8MB}
