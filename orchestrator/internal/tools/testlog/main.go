// Testlog turns the output of `go test -json` into that of a plain `go test`,
// and then lists the tests that were skipped, each with its reason.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

type event struct{ Action, Package, Test, Output string }

func main() {
	if err := relay(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "testlog:", err)
		os.Exit(1)
	}
}

func relay(from io.Reader, to io.Writer) error {
	// A test's output is held until it is known whether it passed.
	held := map[string]map[string][]string{}
	counts := map[string]int{}
	var skipped []string
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			fmt.Fprintln(to, lines.Text())
			continue
		}
		if held[e.Package] == nil {
			held[e.Package] = map[string][]string{}
		}
		tests := held[e.Package]
		switch {
		case e.Test == "" && e.Action == "fail":
			// A crash or a timeout leaves tests without a verdict.
			for _, output := range tests {
				fmt.Fprint(to, strings.Join(output, ""))
			}
		case e.Test == "":
			if e.Output != "PASS\n" && !strings.HasSuffix(e.Output, "[no test files]\n") {
				fmt.Fprint(to, e.Output)
			}
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			tests[e.Test] = append(tests[e.Test], e.Output)
		case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
			switch e.Action {
			case "fail":
				fmt.Fprint(to, strings.Join(tests[e.Test], ""))
			case "skip":
				skipped = append(skipped, fmt.Sprintf("  %s %s\n%s", e.Package, e.Test, reason(tests[e.Test])))
			}
			counts[e.Action]++
			delete(tests, e.Test)
		}
	}
	if len(skipped) > 0 {
		fmt.Fprintf(to, "\nSkipped:\n%s", strings.Join(skipped, ""))
	}
	fmt.Fprintf(to, "\n%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	return lines.Err()
}

func reason(output []string) string {
	var text strings.Builder
	for _, line := range output {
		if !strings.HasPrefix(strings.TrimSpace(line), "--- SKIP") {
			text.WriteString(line)
		}
	}
	return text.String()
}
