package benchmarkreport

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"gselab/orchestrator/internal/study/benchmark"
	"gselab/switchd/config/spelling"
)

const lineWidth = 120

// Print prints the whole report.
func Print(w io.Writer, r *benchmark.Report) {
	printWrapped(w, "", heading(r))
	for _, t := range r.Setup {
		fmt.Fprintln(w)
		printTable(w, t)
	}
	for _, test := range r.Tests {
		fmt.Fprintf(w, "\n%s %s\n", test.Section, test.Title)
		for _, t := range test.Tables {
			fmt.Fprintln(w)
			if t.Title != "" {
				fmt.Fprintln(w, t.Title+":")
			}
			printTable(w, t)
		}
		fmt.Fprintln(w)
		for _, line := range remarks(test) {
			printWrapped(w, "- ", line)
		}
	}
	printLeftOut(w, r)
}

// PrintOutline lists the tests that will be run, and those that will not.
func PrintOutline(w io.Writer, r *benchmark.Report) {
	fmt.Fprintf(w, "\nTo run, of %s:\n", r.Draft)
	for _, t := range r.Tests {
		fmt.Fprintf(w, "%-5s %s\n", t.Section, t.Title)
	}
	printLeftOut(w, r)
}

func printLeftOut(w io.Writer, r *benchmark.Report) {
	fmt.Fprintln(w, "\nLeft out:")
	for _, t := range r.LeftOut {
		printWrapped(w, fmt.Sprintf("%-5s ", t.Section), t.Title+": "+t.Reason)
	}
}

// printWrapped indents the later lines as far as the first one's label reaches.
func printWrapped(w io.Writer, label, text string) {
	line, gap := label, ""
	for word := range strings.FieldsSeq(spelling.Printable(text)) {
		if gap != "" && uniseg.StringWidth(line+gap+word) > lineWidth {
			fmt.Fprintln(w, line)
			line, gap = strings.Repeat(" ", len(label)), ""
		}
		line += gap + word
		gap = " "
	}
	fmt.Fprintln(w, line)
}

// printTable puts a column's unit below its title, which keeps the table narrow.
func printTable(w io.Writer, t *benchmark.Table) {
	cells, numeric := cellsOf(t)
	titles, units := cells[0], make([]string, len(t.Columns))
	for i, title := range titles {
		if at := strings.LastIndex(title, " ("); at >= 0 {
			titles[i], units[i] = title[:at], title[at+1:]
		} else if at := strings.LastIndex(title, " "); at >= 0 {
			titles[i], units[i] = title[:at], title[at+1:]
		}
	}
	lines := append([][]string{titles, units}, cells[1:]...)
	widths := make([]int, len(titles))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for _, line := range lines {
		for i, cell := range line {
			if padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); numeric[i] {
				line[i] = padding + cell
			} else {
				line[i] = cell + padding
			}
		}
		if text := strings.TrimRight(strings.Join(line, "  "), " "); text != "" {
			fmt.Fprintln(w, text)
		}
	}
}
