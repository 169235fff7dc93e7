# One training step of Llama 3 70B on 128 servers of 8 H100s, with a rail for
# each GPU of a server. Tensor traffic stays inside the servers. Activations and
# gradients cross the fabric, as billions of packets: run it with --fast,
# which skips most of them. The lab dense-model is a small one like it.
name: llama-70b
description: Large. A training step of Llama 3 70B on 1,024 GPUs in servers of eight
topology:
  leaves: 32
  spines: 32
  hosts_per_leaf: 32
  rails: 8
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 8, rate: 3600Gbps, delay: 500ns}
schemes: [gse, roce-multiqp, uet]
traffic:
  - {name: llm, pattern: training, model: llama3-70b, tp: 8, pp: 4, dp: 32, sequence: 8192, microbatches: 16, gpu: h100, steps: 1}
