//go:build linux

package softroce

import (
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"gselab/switchd/units"
)

// row is what a trial was, and what was counted during it.
type row struct {
	scheme, what, trouble string
	// nics says that it is between our NIC and Linux's.
	nics, failed bool

	bytes units.Bytes
	// before is the data packets that a link carried before it failed, and after those that the other one then did.
	before, after int64
	lost          int64
	// retries is the times that Linux went back. resent and probes are our NIC's packets.
	retries, resent, probes int64
	naks, duplicates        int64
	// checked is the ICRCs that Linux checked, and wrong those that either NIC refused.
	checked, wrong, errors int64
}

func printTables(w io.Writer, release string, rows []row) {
	fmt.Fprintf(w, "Soft-RoCE of Linux %s, under QEMU, in a real-time lab. This shows function, not speed.\n", release)
	printTable(w, rows, false, "Linux to Linux", "program\tfault\tlink bytes\tbefore\tafter\tlost\tretries", func(r *row) string {
		return fmt.Sprintf("%s\t%s\t%d\t%d", orDash(r.before), orDash(r.after), r.lost, r.retries)
	})
	printTable(w, rows, true, "Our NIC and Linux's", "what\tfault\tbytes placed\tlost\tresent\tprobes\tretries", func(r *row) string {
		return fmt.Sprintf("%d\t%d\t%d\t%d", r.lost, r.resent, r.probes, r.retries)
	})
	fmt.Fprint(w, `
before, after: data packets on the link until it failed, and on the other uplink from then on.
resent, probes: packets of our NIC. retries: times that Linux went back. ICRCs: wrong, of those that Linux checked.
`)
}

func printTable(w io.Writer, rows []row, nics bool, title, heads string, own func(*row) string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	heading := fmt.Sprintf("\n%s\nscheme\t%s\tNAKs\tduplicates\terrors\tICRCs\tresult\n", title, heads)
	for _, r := range rows {
		if r.nics != nics {
			continue
		}
		result := "ok"
		if r.failed {
			result = "FAILED"
		}
		fmt.Fprintf(table, "%s%s\t%s\t%s\t%d\t%s\t%d\t%d\t%d\t%d of %d\t%s\n", heading,
			r.scheme, r.what, r.trouble, int64(r.bytes), own(&r), r.naks, r.duplicates, r.errors, r.wrong, r.checked, result)
		heading = ""
	}
	_ = table.Flush() // the console notes a failure to write
}

func orDash(count int64) string {
	if count == 0 {
		return "-"
	}
	return strconv.FormatInt(count, 10)
}
