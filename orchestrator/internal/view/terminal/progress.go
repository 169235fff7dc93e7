package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"gselab/orchestrator/internal/run/effort"
	"gselab/switchd/units"
)

const (
	barSteps  = 1000
	barPeriod = 100 * time.Millisecond
	// linePeriod spaces the lines that stand in for the bar in a log. In a long run they are a tenth of its time so far apart.
	linePeriod = 5 * time.Second
)

// Progress shows how far the schemes of a run have come, and the time left: as a bar on a
// terminal, and otherwise as a line now and then. It is safe for concurrent use.
type Progress struct {
	mutex        sync.Mutex
	out          io.Writer
	bar          *progressbar.ProgressBar
	began, drawn time.Time
	paces        []pace
	// atOnce is the most schemes that were seen to run side by side.
	atOnce int
	places []place
}

// place is the lab time that a scheme has reached.
type place struct {
	scheme string
	now    units.Time
}

// NewProgress returns the progress of so many schemes.
func NewProgress(out io.Writer, schemes int) *Progress {
	p := &Progress{out: out, began: time.Now(), paces: make([]pace, schemes), atOnce: 1, places: make([]place, schemes)}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(16), progressbar.OptionThrottle(barPeriod/2),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	} else {
		p.drawn = p.began
	}
	return p
}

// Expect gives the estimate of each scheme, before any starts.
func (p *Progress) Expect(times []effort.Span) {
	for i, span := range times {
		p.paces[i].expected = span.Likely()
	}
}

// Update implements run.Progress.
func (p *Progress) Update(scheme int, name string, now units.Time, done float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	// Only Finish ends a scheme, which may go on after its last byte.
	p.paces[scheme].note(time.Since(p.began).Seconds(), min(done, 1-1.0/barSteps))
	p.places[scheme] = place{name, now}
	if p.isDue() {
		p.draw(p.describe())
	}
}

func (p *Progress) describe() (done float64, description string) {
	var running []string
	var whole float64
	for i := range p.paces {
		weight := max(p.paces[i].expected, 1e-9)
		done, whole = done+weight*p.paces[i].latest.done, whole+weight
		if p.paces[i].isUnderWay() {
			running = append(running, p.places[i].scheme+" at "+labTime(p.places[i].now))
		}
	}
	p.atOnce = max(p.atOnce, len(running))
	// Two schemes fit on a line beside the bar.
	return done / whole, withTimeLeft(strings.Join(running[:min(len(running), 2)], ", "), p.paces, p.atOnce)
}

func withTimeLeft(description string, paces []pace, atOnce int) string {
	if left, known := timeLeft(paces, atOnce); known {
		return description + "; " + Duration(left) + " left"
	}
	return description
}

func (p *Progress) isDue() bool {
	if p.bar != nil {
		return time.Since(p.drawn) >= barPeriod
	}
	return time.Since(p.drawn) >= max(linePeriod, p.drawn.Sub(p.began)/10)
}

func (p *Progress) draw(done float64, description string) {
	p.drawn = time.Now()
	if p.bar == nil {
		fmt.Fprintf(p.out, "%3d%%  %s\n", int(100*done), description)
		return
	}
	p.bar.Describe(description)
	// A full bar would count as finished, and not be drawn again.
	_ = p.bar.Set(min(int(done*barSteps), barSteps-1))
}

// Finish implements run.Progress.
func (p *Progress) Finish(scheme int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.paces[scheme].note(time.Since(p.began).Seconds(), 1)
}

// Log prints a line above the bar.
func (p *Progress) Log(line string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.clearBar()
	fmt.Fprintln(p.out, line)
}

// Clear removes the bar, once nothing updates it any more.
func (p *Progress) Clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.clearBar()
}

func (p *Progress) clearBar() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
