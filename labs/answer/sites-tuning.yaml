# Two sites are another fabric, with a round trip forty times as long, so they get a setting of their own.
description: One setting for each scheme across two sites, found on 32 GPUs
lab: fabric.yaml
set:
  topology.leaves: 2
  topology.spines: 8
  topology.hosts_per_leaf: 8
  topology.servers.hosts: 4
  topology.sites: {count: 2, borders: 2, link: {delay: 100us}}
  hpcc.hops: 6
  traffic:
    - {name: job, pattern: training, model: {layers: 2, hidden: 512, ffn: 2048, heads: 8, vocabulary: 4000}, tp: 4, pp: 2, dp: 4, microbatches: 2}
seeds: 2
tune: {minimise: job_time_ns, searches: 3, trials: 24, seeds: 1}
