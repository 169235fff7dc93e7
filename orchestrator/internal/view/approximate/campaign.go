package approximate

import "gselab/orchestrator/internal/study/campaign"

// OfCampaign has a sentence for each scheme of a fast-forwarded campaign.
func OfCampaign(t *campaign.Tables) (lines []string) {
	for i, scheme := range t.Schemes {
		var tally Tally
		for _, point := range t.Points {
			for _, row := range point.Schemes[i].Runs {
				if row.SkippedBytesShare != nil {
					tally.Add(*row.SkippedBytesShare, row.Hindrance)
				}
			}
		}
		lines = append(lines, scheme+" "+tally.String())
	}
	return lines
}
