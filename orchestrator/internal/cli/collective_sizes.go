package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

const (
	defaultSize = 32 * units.MiB
	mostSizes   = 1000
)

// sizeFlags are nccl-tests' -b, -e, -i and -f.
type sizeFlags struct {
	least, most, step string
	factor            int64
}

var binarySize = regexp.MustCompile(`(?i)^[\d.]+ ?[KMG]$`)

// parseSize reads a bare K, M or G as nccl-tests does, and any other size as a lab file does.
func parseSize(flag, text string, least units.Bytes) (units.Bytes, error) {
	if text == "" {
		return 0, nil
	}
	if binarySize.MatchString(text) {
		text = strings.ToUpper(text) + "iB"
	}
	size, err := units.ParseBytes(text)
	if err == nil && size < least {
		err = fmt.Errorf("give at least %s", count(int64(least), "byte"))
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	return size, nil
}

func (f *sizeFlags) sizes() ([]units.Bytes, error) {
	least, badLeast := parseSize("-b", f.least, 0)
	most, badMost := parseSize("-e", f.most, 1)
	step, badStep := parseSize("-i", f.step, 1)
	if err := errors.Join(badLeast, badMost, badStep); err != nil {
		return nil, err
	}
	most = cmp.Or(most, max(least, defaultSize))
	if f.least == "" {
		least = min(most, defaultSize)
	} else if f.factor > 1 {
		least = max(least, 1) // no factor leads on from zero
	}
	if least > most {
		return nil, fmt.Errorf("-b %s is above -e %s; swap them", f.least, f.most)
	}
	if f.factor < 1 {
		return nil, fmt.Errorf("-f is %d; give a factor such as 2", f.factor)
	}
	sizes := []units.Bytes{least}
	for size, factor := least, units.Bytes(f.factor); len(sizes) <= mostSizes; sizes = append(sizes, size) {
		switch {
		case factor > 1 && size <= most/factor:
			size *= factor
		case factor == 1 && step <= most-size:
			size += step
		default:
			return sizes, nil
		}
	}
	return nil, fmt.Errorf("that is more than %d sizes; raise -i, or use -f 2", mostSizes)
}

// wholeElements rounds sizes down, as nccl-tests does, and drops those that vanish or repeat.
func wholeElements(sizes []units.Bytes, element units.Bytes) ([]units.Bytes, error) {
	var whole []units.Bytes
	for _, size := range sizes {
		if size >= element {
			whole = append(whole, size-size%element)
		}
	}
	if whole == nil {
		return nil, fmt.Errorf("no size has room for a count of 1, which takes %d bytes; raise -e", element)
	}
	return slices.Compact(whole), nil
}

// sweepTable prints as nccl-tests does, with a # before all but the rows.
type sweepTable struct {
	out      io.Writer
	datatype string
	rows     int
	sumBusBW float64
	missing  bool
}

const sweepRow = "%1s%12s  %12s  %6s  %12s  %7s  %7s\n"

func (t *sweepTable) printHead(scheme string) {
	fmt.Fprintf(t.out, "#\n# scheme %s\n", scheme)
	fmt.Fprintf(t.out, sweepRow, "#", "size", "count", "type", "time", "algbw", "busbw")
	fmt.Fprintf(t.out, sweepRow, "#", "(B)", "(elements)", "", "(us)", "(GB/s)", "(GB/s)")
}

// A timing is the mean time of an iteration and its bandwidths. They are nil if the collective did not complete.
type timing struct{ ns, algBW, busBW *float64 }

// timeIterations leaves the first warmUp of a collective's iterations out of its figures.
func timeIterations(g results.GroupSummary, iterations, warmUp int) timing {
	if g.JCTNs == nil {
		return timing{}
	}
	overall := *g.JCTNs / float64(iterations)
	if warmUp == 0 || g.AlgBW == nil {
		return timing{&overall, g.AlgBW, g.BusBW}
	}
	var timed float64
	for _, ns := range g.Jobs[0].IterationNs[warmUp:] {
		timed += *ns / float64(iterations-warmUp)
	}
	return timing{&timed, new(*g.AlgBW * overall / timed), new(*g.BusBW * overall / timed)}
}

func (t *sweepTable) printRow(size, elements units.Bytes, row timing) {
	fmt.Fprintf(t.out, sweepRow, "", strconv.FormatInt(int64(size), 10), strconv.FormatInt(int64(elements), 10), t.datatype,
		decimals(row.ns, 1e-3), decimals(row.algBW, 1), decimals(row.busBW, 1))
	if t.rows++; row.busBW == nil {
		t.missing = true
	} else {
		t.sumBusBW += *row.busBW
	}
}

func (t *sweepTable) printFoot() {
	mean := new(t.sumBusBW / float64(t.rows))
	if t.missing {
		mean = nil
	}
	fmt.Fprintf(t.out, "# Avg bus bandwidth    : %s\n", decimals(mean, 1))
}

func decimals(value *float64, scale float64) string {
	if value == nil {
		return "N/A"
	}
	return strconv.FormatFloat(*value*scale, 'f', 2, 64)
}
