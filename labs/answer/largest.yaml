description: Five schemes on 1,024 GPUs, with the settings that were found on 32
lab: fabric.yaml
schemes: [gse, roce, roce-multiqp, roce-weighted, uet]
set: {topology.leaves: 64}
seeds: 2
tune: {from: tuning, searches: 1}
cases:
  all-reduce on 1,024 GPUs:
    traffic: [{name: job, pattern: allreduce, ranks: 16, jobs: 64, placement: random, size: 8MiB, library: nccl}]
  tenants at 2:1 on 1,024 GPUs:
    topology.spines: 8
    traffic:
      - {name: job, pattern: allreduce, ranks: 8, jobs: 64, hosts: h0-h1023/2, placement: random, size: 4MiB, library: nccl}
      - {name: experts, pattern: moe, ranks: 16, jobs: 32, hosts: h1-h1023/2, placement: random, size: 1MiB}
      - {name: storage, pattern: poisson, sizes: alistorage, load: 10%, for: 100us}
