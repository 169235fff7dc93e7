# One model trains in two sites, 20 km apart. Each has two servers on rails, and
# reaches the other through two border switches with deep buffers. The pipeline's
# stages are in different sites, so only activations and their gradients cross the
# long links.
name: two-sites
description: A training step whose two pipeline stages are in two sites, joined by long links
topology:
  leaves: 4
  spines: 2
  hosts_per_leaf: 2
  rails: 4
  link: {rate: 400Gbps, delay: 500ns}
  servers: {hosts: 4, rate: 3600Gbps, delay: 500ns}
  sites: {count: 2, borders: 2, buffer: 8GB, link: {delay: 100us}}
schemes: [gse, roce, uet]
traffic:
  - name: llm
    pattern: training
    model: {layers: 8, hidden: 1024, ffn: 4096, heads: 8, kv_heads: 8, vocabulary: 32000}
    tp: 4
    pp: 2
    dp: 2
    microbatches: 4
expect:
  # The step cannot end before a micro-batch has crossed and come back.
  - gse.llm.exposed_by_kind_ns.pp > 200us
  - roce.llm.exposed_by_kind_ns.pp > 200us
  - gse.drops == 0
  - roce.drops == 0
