# Eight hosts write a checkpoint to h15, and one of them also sends to the idle h14.
# Under gse, the GSP pauses that host for its checkpoint, and so its other flow too.
# With feedback, the NIC holds back only what goes to h15.
name: checkpoint
description: A host's other flow, while its checkpoint waits for grants
topology: {leaves: 2, spines: 8, hosts_per_leaf: 8}
schemes: [gse, gse-feedback, gse-e2e, roce, roce-spray]
traffic:
  - {name: checkpoint, pattern: incast, from: h0-h7, to: h15, size: 5MB}
  - {name: other, pattern: flow, from: h0, to: h14, size: 2MB, at: 400us}
expect:
  - gse.other.slowdown_p50 > 4
  - gse-feedback.other.slowdown_p50 < 1.5
