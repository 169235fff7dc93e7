package terminal

import (
	"fmt"
	"io"
	"time"

	"gselab/orchestrator/internal/spec/spelling"
	"gselab/orchestrator/internal/study/campaign"
)

// CampaignProgress counts finished runs, and tells the time remaining from their pace.
type CampaignProgress struct {
	*Progress
	began time.Time
}

// NewCampaignProgress starts the clock.
func NewCampaignProgress(out io.Writer) *CampaignProgress {
	return &CampaignProgress{NewProgress(out, 0), time.Now()}
}

// Ran implements study.Progress.
func (p *CampaignProgress) Ran(done, total int, r campaign.Run, result campaign.Result) {
	if result.Error != "" {
		p.Log(spelling.Printable(fmt.Sprintf("%v: %s", r, result.Error)))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if done == total {
		p.clearBar()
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
