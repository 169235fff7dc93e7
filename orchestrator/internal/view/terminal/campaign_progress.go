package terminal

import (
	"fmt"
	"io"
	"time"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

// CampaignProgress counts finished runs, and tells the time left. All the runs of one batch have one pace.
type CampaignProgress struct {
	*Progress
	done, total int
	// weighed says that Advanced tells how far the batch is. Otherwise only the count of its runs does.
	weighed bool
}

// NewCampaignProgress starts the clock.
func NewCampaignProgress(out io.Writer) *CampaignProgress {
	p := &CampaignProgress{Progress: NewProgress(out, 1)}
	p.paces[0].note(0, 0)
	return p
}

// Advanced is for study.Options.
func (p *CampaignProgress) Advanced(a campaign.Advance) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.weighed {
		p.weighed, p.total, p.paces[0] = true, a.Runs, pace{expected: a.Seconds}
	}
	p.advance(a.Done)
}

// Ran implements study.Progress.
func (p *CampaignProgress) Ran(done, total int, r campaign.Run, result campaign.Result) {
	if result.Error != "" {
		p.Log(spelling.Printable(fmt.Sprintf("%v: %s", r, result.Error)))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done, p.total = done, total
	switch {
	case done == total:
		// A tuning goes on with another batch.
		p.clearBar()
		p.done, p.weighed, p.paces[0] = 0, false, pace{}
		p.paces[0].note(time.Since(p.began).Seconds(), 0)
	case !p.weighed:
		p.advance(float64(done) / float64(total))
	}
}

func (p *CampaignProgress) advance(done float64) {
	p.paces[0].note(time.Since(p.began).Seconds(), done)
	if p.isDue() {
		p.draw(done, withTimeLeft(fmt.Sprintf("%d of %d runs", p.done, p.total), p.paces, 1))
	}
}
