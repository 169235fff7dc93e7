package study

import (
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sensitivity"
)

// readSensitivity returns nil if the campaign has no such key.
func readSensitivity(c *campaign.Campaign) (analysis, error) {
	plan, err := sensitivity.Read(c)
	if plan == nil {
		return nil, err
	}
	return plan, nil
}
