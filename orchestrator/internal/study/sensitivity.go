package study

import "gselab/orchestrator/internal/study/campaign"

// readSensitivity returns nil if the campaign has no such key.
func readSensitivity(*campaign.Campaign) (analysis, error) { return nil, nil }
