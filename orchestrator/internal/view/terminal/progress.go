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

	"gselab/switchd/units"
)

const (
	barSteps = 1000
	// linePeriod spaces the lines that stand in for the bar in a log.
	linePeriod = 5 * time.Second
)

// Progress shows how far the schemes of a run have come: as a bar on a
// terminal, and otherwise as a line now and then. It is safe for concurrent use.
type Progress struct {
	mutex    sync.Mutex
	out      io.Writer
	bar      *progressbar.ProgressBar
	lastLine time.Time
	done     []float64
	// running describes the schemes under way, and is empty for the others.
	running []string
}

// NewProgress returns the progress of so many schemes.
func NewProgress(out io.Writer, schemes int) *Progress {
	p := &Progress{out: out, lastLine: time.Now(), done: make([]float64, schemes), running: make([]string, schemes)}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(24), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return p
}

// Update implements run.Progress.
func (p *Progress) Update(scheme int, name string, now units.Time, done float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done[scheme] = done
	p.running[scheme] = fmt.Sprintf("%s at %.2f ms", name, now.Seconds()*1000)

	var total float64
	var running []string
	for i, part := range p.done {
		total += part / float64(len(p.done))
		if p.running[i] != "" {
			running = append(running, p.running[i])
		}
	}
	// Two descriptions fit on a line beside the bar.
	description := strings.Join(running[:min(len(running), 2)], ", ")
	switch {
	case p.bar != nil:
		p.bar.Describe(description)
		// A full bar would count as finished, and not be drawn again.
		_ = p.bar.Set(min(int(total*barSteps), barSteps-1))
	case time.Since(p.lastLine) >= linePeriod:
		p.lastLine = time.Now()
		fmt.Fprintf(p.out, "%3.0f%%  %s\n", 100*total, description)
	}
}

// Finish implements run.Progress.
func (p *Progress) Finish(scheme int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done[scheme], p.running[scheme] = 1, ""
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
