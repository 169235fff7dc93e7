package dashboards

import "io"

// liveView is what the live page's template sees.
type liveView struct {
	*Report
	frame
	// Delivered is by run, and counts bytes.
	Delivered []progress
	// Progress has every group while any is under way.
	Progress []groupProgress
	// Ended is for the comparison, which waits for a group's last flow.
	Ended struct {
		Groups []Group
		Looks  []look
		Method string
	}
}

// progress is how far a run has got with some flows.
type progress struct {
	Flows
	UnderWay bool
	Share    float64
}

func (p progress) All() int { return p.Completed + p.Failed + p.Unfinished }

// Percent rounds down, so that 100 means all.
func (p progress) Percent() int { return int(100 * p.Share) }

type groupProgress struct {
	Name, Traffic string
	// Runs is by run, and counts flows.
	Runs     []progress
	underWay bool
}

func (r *Report) progressOf(group *Group) groupProgress {
	g := groupProgress{Name: group.Name, Traffic: group.Traffic}
	for i, result := range group.Results {
		p := progress{Flows: result.Flows, UnderWay: r.Runs[i].UnderWay}
		p.Share = float64(p.Completed) / float64(max(p.All(), 1))
		g.Runs = append(g.Runs, p)
		g.underWay = g.underWay || p.UnderWay && p.Unfinished > 0
	}
	return g
}

func (r *Report) writeLive(w io.Writer) (err error) {
	view, data := liveView{Report: r}, r.charts()
	data.Live = true
	for _, run := range r.Runs {
		view.Delivered = append(view.Delivered, progress{run.Flows, run.UnderWay, run.Delivered})
	}
	for i := range r.Groups {
		g := r.progressOf(&r.Groups[i])
		view.Progress = append(view.Progress, g)
		if !g.underWay {
			view.Ended.Groups = append(view.Ended.Groups, r.Groups[i])
			continue
		}
		// A flow that may still end is not missing from a chart, and leaves its size without a figure.
		for run, p := range g.Runs {
			data.Groups[i].BySize[run] = []SizeClass{}
			if p.UnderWay {
				data.Groups[i].Missing[run] = p.Failed
			}
		}
	}
	if len(view.Ended.Groups) == len(r.Groups) {
		view.Progress, view.Ended.Method = nil, r.Method
	}
	view.Ended.Looks = data.Schemes
	if view.frame, err = newFrame(r.Lab, liveScript, data); err != nil {
		return err
	}
	return writePage(w, "live.html", view)
}
