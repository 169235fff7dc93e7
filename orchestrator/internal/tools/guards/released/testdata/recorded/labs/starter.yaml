# Check this lab with `gselab validate FILE`, which also prints every default,
# and run it with `gselab run FILE`. Only topology and traffic are needed.
#
# For an editor that completes and checks keys, write the schema beside this file
# with `gselab export schema -o lab.schema.json`, and make this the first line:
#   "# yaml-language-server: $schema=lab.schema.json", without the quotes.

topology:
  leaves: 4            # leaf0 to leaf3
  spines: 2            # spine0 and spine1
  hosts_per_leaf: 2    # h0 and h1 hang off leaf0, h2 and h3 off leaf1, ...
  link: {rate: 100Gbps, delay: 1us}
  # uplink: {rate: 400Gbps}

# switch: {buffer: 16MiB}

# Each scheme meets the same traffic and faults. `gselab schemes` lists them.
schemes:
  - gse
  - roce
  # - {name: roce-eager, base: roce, dcqcn: {cnp_gap: 0us}}

# Each entry is a group of flows, and a row of the comparison.
traffic:
  - {name: burst, pattern: incast, from: h2-h6, to: h0, size: 1MB}
  - {name: victim, pattern: flow, from: h7, to: h1, size: 1MB, at: 50us}
  # - {name: mix, pattern: permutation, size: 1MB}
  # - {name: web, pattern: poisson, sizes: websearch, load: 30%, for: 1ms}
  # - {name: job, pattern: allreduce, ranks: h0-h7, size: 4MiB}

# faults:
#   - {at: 100us, kind: link-down, link: leaf1-spine0, for: 200us}

# The run exits with status 1 unless these hold.
expect:
  - gse.flows_failed == 0
  - gse.flows_unfinished == 0

seed: 1
