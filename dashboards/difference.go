package dashboards

import "io"

// WriteDifferenceHTML writes the page of `gselab compare`, and is for that alone. The report has the charts: each scheme's
// runs follow one another, Like the scheme, with Folder 0 before and 1 after. comparison is gselab's own, and has the words.
func (r *Report) WriteDifferenceHTML(w io.Writer, comparison any) error {
	lines := looks(r.Runs)
	var schemes []look
	for i, run := range r.Runs {
		if i == 0 || run.Like != r.Runs[i-1].Like {
			schemes = append(schemes, look{Name: run.Like, Colour: lines[i].Colour})
		}
		lines[i].Place = len(schemes) - 1
		lines[i].Dash, lines[i].Width = []int{}, 2
		if run.Folder == 0 {
			lines[i].Dash, lines[i].Width = []int{4, 3}, 1.25
		}
	}
	data := charts{Schemes: lines, Faults: r.Faults, Timelines: r.Timelines, Groups: groupCharts(r.Groups), Why: r.Why}
	data.Approximation = r.Approximation
	f, err := newFrame(r.Lab, differenceScript, data)
	if err != nil {
		return err
	}
	f.Looks = schemes
	return writePage(w, "difference.html", struct {
		*Report
		frame
		Comparison any
	}{r, f, comparison})
}
