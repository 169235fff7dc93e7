package terminal

import (
	"fmt"
	"math"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Duration rounds an estimate in seconds to what it can claim.
func Duration(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	value, unit := seconds, "s"
	switch {
	case seconds < 1:
		return "under 1 s"
	case seconds >= 2*day:
		value, unit = seconds/day, "days"
	case seconds >= 2*hour:
		value, unit = seconds/hour, "h"
	case seconds >= 2*minute:
		value, unit = seconds/minute, "min"
	}
	if value > 20 {
		value = 5 * math.Round(value/5)
	}
	return fmt.Sprintf("about %.0f %s", value, unit)
}

// DescribeSpan gives an estimate as one figure, or as a range if its ends differ.
func DescribeSpan(s effort.Span) string {
	least, most := Duration(s.Least), Duration(s.Most)
	if least == most {
		return most
	}
	return least + " to " + strings.TrimPrefix(most, "about ")
}

// DescribeTimes gives the estimate of each scheme's run. Neighbours that take as long share theirs.
func DescribeTimes(schemes []string, times []effort.Span) string {
	var parts []string
	for first, end := 0, 0; first < len(schemes); first = end {
		for end < len(schemes) && DescribeSpan(times[end]) == DescribeSpan(times[first]) {
			end++
		}
		who := spelling.Printable(strings.Join(schemes[first:end], ", "))
		if end-first == len(schemes) && end > 1 {
			who = "each scheme"
		} else if end-first > 1 {
			who = "each of " + who
		}
		parts = append(parts, DescribeSpan(times[first])+" for "+who)
	}
	return strings.Join(parts, "; ")
}

// DescribePrograms says what is known of each before it runs, in lines of which those after its first are indented.
func DescribePrograms(plan *engine.Plan) (lines []string) {
	messages := map[int]int64{}
	for i := range plan.Flows {
		if f := &plan.Flows[i]; f.OfProgram {
			messages[f.Group] += f.Messages()
		}
	}
	for _, p := range plan.Programs {
		ranks, step := spelling.Count(len(p.Hosts[0]), "rank"), "iteration"
		if len(p.Hosts) > 1 {
			ranks = spelling.Count(len(p.Hosts), "job") + " of " + ranks
		}
		if p.Trains {
			step = "step"
		}
		rows := "each with a row in flows.csv"
		if p.Sketched {
			rows = "too many for a row each: their percentiles are sketched"
		}
		lines = append(lines, fmt.Sprintf("%s: %s, %s, %s, %s", spelling.Printable(plan.Groups[p.Group]),
			ranks, spelling.Count(p.Steps, step), spelling.Count(messages[p.Group], "flow"), rows))
		times := "at least " + labTime(p.LeastTime) + " of lab time"
		if p.Trains && p.IdealStep > 0 {
			times = fmt.Sprintf("%s; a step takes %s on an ideal network", times, labTime(p.IdealStep))
		}
		lines = append(lines, "  "+times, fmt.Sprintf("  bytes in each %s: %s", step, describeBytes(p)))
	}
	return lines
}

func describeBytes(p *traffic.Program) string {
	var parts []string
	var total units.Bytes
	for _, kind := range traffic.Kinds() {
		if bytes := p.BytesByKind[kind]; bytes > 0 {
			parts, total = append(parts, kind+" "+size(int64(bytes))), total+bytes
		}
	}
	if !p.Trains || total == p.BytesByKind[results.OtherKind] {
		return size(int64(total))
	}
	return strings.Join(parts, ", ")
}

func labTime(t units.Time) string {
	switch ns := t.Nanoseconds(); {
	case t >= units.Second:
		return figure(&ns, 1e-9) + " s"
	case t >= units.Millisecond:
		return figure(&ns, 1e-6) + " ms"
	default:
		return figure(&ns, 1e-3) + " µs"
	}
}
