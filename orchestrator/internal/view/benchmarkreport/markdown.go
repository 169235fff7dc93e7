package benchmarkreport

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/benchmark"
	"gselab/switchd/config/spelling"
)

// markup matches what Markdown or HTML would act on. An underscore within a word is none.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~#$]|\\b_|_\\b")

func escape(text string) string { return markup.ReplaceAllString(spelling.Printable(text), `\$0`) }

func markdown(r *benchmark.Report) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, "# Benchmark of %s\n\n%s\n", escape(r.Lab), escape(heading(r)))
	fmt.Fprintf(&page, "\nEvery setting of the switches and NICs is in [the lab](%s/%s). Times of messages and jobs are observed at the "+
		"hosts' applications, rates and packets at their ports, and queues, marks, pauses and drops in the switches.\n",
		benchmark.CampaignsFolder, results.LabFile)
	for _, t := range r.Setup {
		fmt.Fprintf(&page, "\n## %s\n", t.Title)
		writeTable(&page, t)
	}
	for _, test := range r.Tests {
		writeTest(&page, test)
	}
	page.WriteString("\n## Left out\n")
	writeTable(&page, leftOut(r))
	return page.Bytes()
}

func writeTest(page *bytes.Buffer, test *benchmark.Test) {
	fmt.Fprintf(page, "\n## %s %s\n", test.Section, test.Title)
	var links []string
	for _, t := range test.Tables {
		if t.Title != "" {
			fmt.Fprintf(page, "\n### %s\n", strings.ToUpper(t.Title[:1])+t.Title[1:])
		}
		writeTable(page, t)
		links = append(links, fmt.Sprintf("[%[2]s.csv](%[1]s/%[2]s.csv)", TablesFolder, t.Name))
	}
	page.WriteString("\n")
	for _, line := range remarks(test) {
		fmt.Fprintf(page, "- %s\n", escape(line))
	}
	for _, name := range test.Campaigns {
		links = append(links, fmt.Sprintf("[%[2]s.yaml](%[1]s/%[2]s.yaml) and [its report](%[1]s/%[2]s/%[3]s)",
			benchmark.CampaignsFolder, name, results.ReportFile))
	}
	fmt.Fprintf(page, "- Files: %s.\n", strings.Join(links, ", "))
}

func writeTable(page *bytes.Buffer, t *benchmark.Table) {
	cells, numeric := cellsOf(t)
	page.WriteString("\n")
	for i, line := range cells {
		for _, cell := range line {
			fmt.Fprintf(page, "| %s ", escape(cell))
		}
		page.WriteString("|\n")
		if i == 0 {
			writeRule(page, numeric)
		}
	}
}

func writeRule(page *bytes.Buffer, numeric []bool) {
	for _, toTheRight := range numeric {
		if toTheRight {
			page.WriteString("|--:")
		} else {
			page.WriteString("|---")
		}
	}
	page.WriteString("|\n")
}
