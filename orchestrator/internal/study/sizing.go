package study

import (
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sizing"
	"gselab/orchestrator/internal/study/tune"
)

// readSizing returns nil if the campaign has no such key.
func readSizing(c *campaign.Campaign) (analysis, error) {
	if c.File.Sizing.Node == nil {
		return nil, nil
	}
	tuning, err := tune.Read(c)
	if err != nil {
		return nil, err
	}
	return sizing.Read(c, tuning)
}
