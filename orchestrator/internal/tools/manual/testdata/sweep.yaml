# Stands in for a larger campaign.
lab: small.yaml
seeds: 2
