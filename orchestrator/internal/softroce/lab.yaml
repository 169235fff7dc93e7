# The guests are h0 and h2. Our NIC is that of h1, and h3 sets up its connections, so that no TCP meets the faults on h1's link.
name: %s
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
real_time: {rate: 2Gbps}
linux:
  - {hosts: h0, tap: %s}
  - {hosts: h1}
  - {hosts: h2, tap: %s}
  - {hosts: h3}
