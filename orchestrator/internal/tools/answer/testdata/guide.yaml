sensitivity: {draws: 3}
exact: [gse]
questions:
  - {when: A link is slow, between: [gse, roce], cases: [slow link], ablation: {faults: []}, with: no fault, headline: true}
