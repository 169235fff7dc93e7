description: Incasts at three priorities into small buffers, with a victim and a mirror
topology: {leaves: 3, spines: 2, hosts_per_leaf: 3}
switch: {buffer: 1MiB}
pfc: {priorities: [3, 5]}
ecn: {kmin: 20KB, kmax: 120KB}
traffic:
  - {name: burst, pattern: incast, from: h2-h7, to: h0, size: 400KB}
  - {name: victim, pattern: flow, from: h3, to: h1, size: 200KB, at: 20us}
  - {name: lossy, pattern: incast, from: h4-h7, to: h1, size: 150KB, priority: 0, at: 10us}
  - {name: short, pattern: incast, from: h5, to: h0, size: 1KB, priority: 5, repeat: 10, every: 10us}
mirror: {to: h8}
stop: 20ms
audit: true
