package study

import "gselab/orchestrator/internal/study/campaign"

// readSizing returns nil if the campaign has no such key.
func readSizing(*campaign.Campaign) (analysis, error) { return nil, nil }
