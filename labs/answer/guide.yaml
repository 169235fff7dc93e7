# What `make answer` asks of comparison.yaml and sites.yaml. A question names two schemes and some cases, and the results
# say which to choose. Its ablation takes the supposed cause away or, where a tie is due, what sets the two apart.
sensitivity: {draws: 20}
sizing: {key: switch.buffer, values: [1MB, 2MB, 4MB, 8MB, 16MB, 32MB, 64MB], within: 5%}
sized: [all-reduce at 2:1, expert step, checkpoint, tenants at 2:1, lossy link, two sites]
exact: [gse, uet]
# The page opens with the widest lead that any of these schemes has over the rival.
overall: {schemes: [gse, gse-sr, gse-e2e, gse-e2e-sr], rival: roce-weighted}
questions:
  - when: Collectives cross the spines
    between: [gse, roce]
    cases: [all-reduce, all-reduce at 2:1, all-to-all, tenants]
    ablation: &one-spine {topology.spines: 1, topology.uplink.rate: 6400Gbps}
    with: one spine of the same capacity
    headline: true
  - when: A small dense step, with little compute
    between: [gse, roce]
    cases: [dense step, dense step at 2:1]
    ablation: *one-spine
    with: one spine
  - when: A popular expert sets the pace
    between: [gse, roce]
    cases: [expert step]
    ablation: {schemes.gse.load_balancing: ecmp}
    with: no spraying
  - when: All-reduce, with NICs that need order
    between: [gse, roce-multiqp]
    cases: [all-reduce]
    ablation: *one-spine
    with: one spine
    headline: true
  - when: The NICs take any order, and no link fails
    between: [gse-sr, roce-weighted]
    cases: [all-reduce, dense step at 2:1, checkpoint, all-to-all at 2:1]
    ablation: &no-grants {schemes.gse-sr.fabric_scheduling: none}
    with: no grants
    headline: true
  - when: Messages are small
    between: [gse-sr, roce-weighted]
    cases: [small all-to-all]
    ablation: *one-spine
    with: one spine
  - when: Ultra Ethernet NICs, among tenants
    between: [gse-sr, uet]
    cases: [tenants, tenants at 2:1]
    ablation: *no-grants
    with: no grants
    headline: true
  - when: A link is slow, and the NICs need order
    between: [gse, roce-multiqp]
    cases: [slow link]
    ablation: {schemes.gse.load_balancing: ecmp, schemes.gse.nic.queue_pairs: 64}
    with: hashing under `gse` too
  - when: A link fails silently
    between: [gse-sr, uet]
    cases: [silent link]
    ablation: {faults.0.kind: link-down}
    with: a failure that the ports report
    headline: true
  - when: A link loses packets, under GSE
    between: [gse-sr, gse]
    cases: [lossy link]
    ablation: {schemes.gse.loss_recovery: selective-repeat, schemes.gse.nic.window: 0}
    with: selective repeat and no window for both
  - when: A pipeline spans two sites
    between: [gse, roce-multiqp]
    cases: [two sites]
    ablation: {schemes.gse.gse.push: 4300}
    with: GSE's default push
