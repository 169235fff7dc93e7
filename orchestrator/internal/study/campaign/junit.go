package campaign

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"gselab/orchestrator/internal/run/results"
)

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Name    string       `xml:"name,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name       string           `xml:"name,attr"`
	Tests      int              `xml:"tests,attr"`
	Failures   int              `xml:"failures,attr"`
	Errors     int              `xml:"errors,attr"`
	Skipped    int              `xml:"skipped,attr"`
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// writeJUnit writes a suite per point, with a case per run and per expectation.
func (t *Tables) writeJUnit(w io.Writer) error {
	all := junitSuites{Name: t.Name}
	var properties *junitProperties
	if t.Approximate {
		// Most viewers show no properties.
		all.Name += " (approximate)"
		properties = &junitProperties{[]junitProperty{{"approximate", "true"}}}
	}
	for _, point := range t.Points {
		suite := junitSuite{Name: strings.TrimSuffix(all.Name+": "+point.Label, ": "), Properties: properties}
		for _, scheme := range point.Schemes {
			for _, run := range scheme.Runs {
				suite.add(fmt.Sprintf("%s, seed %d", scheme.Scheme, run.Seed), run.Status, strings.TrimSuffix(run.Status+": "+run.Detail, ": "))
			}
		}
		for _, verdict := range point.Verdicts {
			suite.add(verdict.Expectation, verdict.Outcome, verdict.Detail)
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// add takes the status of a run, or the outcome of an expectation.
func (s *junitSuite) add(name, outcome, detail string) {
	test, message := junitCase{Name: name, Class: s.Name}, &junitMessage{detail}
	switch outcome {
	case StatusOK, results.Passed:
	case StatusIncomplete, results.Failed:
		test.Failure = message
		s.Failures++
	case results.Skipped:
		test.Skipped = message
		s.Skipped++
	default:
		test.Error = message
		s.Errors++
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, test)
}
