# One training step of Llama 3 405B on 2,048 servers of 8 H100s, with the degrees
# of parallelism and the sequence of the Llama 3 paper. The fabric has a rail for
# each GPU of a server, and 8 pods of two pipeline stages each. Only activations
# cross the cores, which are oversubscribed 2:1. Packet by packet the step takes
# about a day, so run it with --fast.
name: llama-405b
description: Large. A training step of Llama 3 405B on 16,384 GPUs in servers of eight
topology:
  pods: 8
  leaves: 64
  spines: 32
  cores: 1024
  hosts_per_leaf: 32
  rails: 8
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 8, rate: 3600Gbps, delay: 500ns}
schemes: [gse, uet]
traffic:
  - {name: llm, pattern: training, model: llama3-405b, tp: 8, pp: 16, dp: 128, sequence: 8192, microbatches: 16, gpu: h100, steps: 1}
