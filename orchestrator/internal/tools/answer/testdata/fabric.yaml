topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
schemes: [gse, roce]
traffic: [{name: job, pattern: alltoall, size: 1MB}]
