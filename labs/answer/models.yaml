# Run this with --fast.
description: A training step of a whole model
lab: fabric.yaml
schemes: [gse, roce, roce-multiqp, roce-weighted, uet]
seeds: 1
tune: {from: tuning, searches: 1}
cases:
  Llama 3 8B on 256 GPUs:
    traffic: [{name: job, pattern: training, model: llama3-8b, tp: 8, pp: 2, dp: 16, sequence: 8192, microbatches: 4}]
