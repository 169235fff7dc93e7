# A mixture of experts trains on four servers, with an expert on each GPU. Early in
# its step, one GPU of each server starts to write a checkpoint to the host
# h16, in a fifth server. Compare what that incast does to the step: it slows the
# gradients' all-reduce much more than the experts' exchanges.
name: experts-checkpoint
description: A training step of a mixture of experts on 16 GPUs, beside checkpoint traffic
topology:
  leaves: 12
  spines: 2
  hosts_per_leaf: 2
  rails: 4
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 4, rate: 3600Gbps, delay: 500ns}
schemes: [gse, roce, uet]
traffic:
  - name: llm
    pattern: training
    model: {layers: 2, hidden: 1024, ffn: 2048, heads: 8, kv_heads: 8, vocabulary: 4000, experts: 16, top_k: 2}
    dp: 16
    ep: 16
    sequence: 2048
  - {name: checkpoint, pattern: incast, from: h0-h15/4, to: h16, size: 32MB, at: 200us}
expect:
  # A GPU sends 15 sixteenths of 2,048 x 2 x 1,024 x 2 bytes, four times a layer.
  - gse.llm.bytes_by_kind.ep == 1006632960
  # GSE fills the checkpoint's link. But it pauses the senders, and their step with them.
  - gse.checkpoint.job_time_ns < roce.checkpoint.job_time_ns
  - gse.llm.step_time_ns > roce.llm.step_time_ns
  - gse.drops == 0
  - roce.drops == 0
