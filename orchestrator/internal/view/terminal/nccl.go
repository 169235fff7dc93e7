package terminal

import (
	"fmt"
	"io"
	"strconv"

	"gselab/switchd/units"
)

// NCCLTable prints as nccl-tests does, with a # before all but the rows.
type NCCLTable struct {
	Out      io.Writer
	Datatype string

	rows     int
	sumBusBW float64
	missing  bool
}

const ncclRow = "%1s%12s  %12s  %6s  %12s  %7s  %7s\n"

// PrintHead begins the table of one scheme.
func (t *NCCLTable) PrintHead(scheme string) {
	fmt.Fprintf(t.Out, "#\n# scheme %s\n", scheme)
	fmt.Fprintf(t.Out, ncclRow, "#", "size", "count", "type", "time", "algbw", "busbw")
	fmt.Fprintf(t.Out, ncclRow, "#", "(B)", "(elements)", "", "(us)", "(GB/s)", "(GB/s)")
}

// PrintRow takes the time of an iteration and its bandwidths, which are nil if the collective did not complete.
func (t *NCCLTable) PrintRow(size, elements units.Bytes, ns, algBW, busBW *float64) {
	fmt.Fprintf(t.Out, ncclRow, "", strconv.FormatInt(int64(size), 10), strconv.FormatInt(int64(elements), 10), t.Datatype,
		decimals(ns, 1e-3), decimals(algBW, 1), decimals(busBW, 1))
	t.rows++
	if busBW == nil {
		t.missing = true
	} else {
		t.sumBusBW += *busBW
	}
}

// PrintFoot prints the mean of the rows.
func (t *NCCLTable) PrintFoot() {
	mean := new(t.sumBusBW / float64(t.rows))
	if t.missing {
		mean = nil
	}
	fmt.Fprintf(t.Out, "# Avg bus bandwidth    : %s\n", decimals(mean, 1))
}

func decimals(value *float64, scale float64) string {
	if value == nil {
		return "N/A"
	}
	return strconv.FormatFloat(*value*scale, 'f', 2, 64)
}
