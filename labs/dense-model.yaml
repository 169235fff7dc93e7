# A dense model of 200 million parameters trains for one step on eight servers of
# four GPUs. Each server holds one tensor group, so that traffic stays inside it.
# The two stages' activations and the gradients' rings cross the spines.
name: dense-model
description: A training step of a small dense model on 32 GPUs, with tensor, pipeline and data parallelism
topology:
  leaves: 16
  spines: 2
  hosts_per_leaf: 2
  rails: 4
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 4, rate: 3600Gbps, delay: 500ns}
schemes: [gse, roce, uet]
traffic:
  - name: llm
    pattern: training
    model: {layers: 8, hidden: 1024, ffn: 4096, heads: 8, kv_heads: 8, vocabulary: 32000}
    tp: 4
    pp: 2
    dp: 4
    microbatches: 4
expect:
  # A micro-batch's activations are 4,096 x 1,024 x 2 bytes. Four micro-batches
  # cross one boundary, each way, in four pipelines.
  - gse.llm.bytes_by_kind.pp == 268435456
  - gse.llm.step_time_ns > gse.llm.ideal_step_time_ns
  - gse.llm.exposed_by_kind_ns.pp < roce.llm.exposed_by_kind_ns.pp
  - gse.drops == 0
  - roce.drops == 0
