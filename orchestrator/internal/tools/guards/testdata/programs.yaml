# Ranks share their programs, and servers join hosts outside the fabric. The short link makes more sides than two.
topology:
  leaves: 4
  spines: 2
  hosts_per_leaf: 8
  servers: {hosts: 4, rate: 800Gbps, delay: 200ns}
  overrides: [{link: leaf1-spine1, delay: 50ns}]
schemes: [gse, uet]
traffic:
  - {name: step, pattern: training, model: {layers: 2, hidden: 64, ffn: 256, heads: 4, vocabulary: 256}, tp: 4, pp: 2, dp: 4, sequence: 64, microbatches: 2, gpu: h100}
  - {name: nccl, pattern: allreduce, ranks: 32, size: 256KiB, nccl: {clear_to_send: true}}
