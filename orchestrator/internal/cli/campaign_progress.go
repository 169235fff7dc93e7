package cli

import (
	"fmt"
	"io"
	"time"

	"gselab/orchestrator/internal/study/campaign"
)

// campaignProgress counts finished runs, and tells the time remaining from their pace.
type campaignProgress struct {
	*progress
	began time.Time
}

func newCampaignProgress(out io.Writer) *campaignProgress {
	return &campaignProgress{newProgress(out, 0), time.Now()}
}

func (p *campaignProgress) update(done, total int, r campaign.Run, result campaign.Result) {
	if result.Error != "" {
		p.log(printable(fmt.Sprintf("%v: %s", r, result.Error)))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if done == total {
		p.clear()
		p.began = time.Now()
		return
	}
	left := time.Since(p.began) / time.Duration(done) * time.Duration(total-done)
	description := fmt.Sprintf("%d of %d runs, about %v left", done, total, max(left.Round(time.Second), time.Second))
	switch {
	case p.bar != nil:
		p.bar.Describe(description)
		_ = p.bar.Set(done * barSteps / total)
	case time.Since(p.lastLine) >= linePeriod:
		p.lastLine = time.Now()
		fmt.Fprintln(p.out, description)
	}
}
