# Run sites-tuning.yaml first, with -o sites-tuning. The sites are 20 km apart, and each has one stage of the pipeline.
description: Every scheme across two sites of 128 GPUs
lab: fabric.yaml
seeds: 3
tune: {from: sites-tuning}
cases:
  two sites:
    topology.leaves: 8
    topology.sites: {count: 2, borders: 2, uplink: {parallel: 4}, link: {delay: 100us, parallel: 8}}
    hpcc.hops: 6
    traffic:
      - {name: job, pattern: training, model: {layers: 2, hidden: 768, ffn: 3072, heads: 8, vocabulary: 4000}, tp: 8, pp: 2, dp: 16, microbatches: 2}
