package cli

import (
	"os"
	"strings"
	"testing"
)

func TestCompareSaysWhatAChangeDid(t *testing.T) {
	u := newUser(t)
	u.saves("tiny.yaml", tinyLab)
	u.types("run tiny.yaml -o before", statusDone)
	u.types(`run tiny.yaml -o after --set topology.link.delay=2us --set description="\e[2J"`, statusDone)
	u.types("compare before after", statusDone)
	// The data and its ACK each cross four links.
	u.sees(&u.stdout, "From before to after: topology.link.delay 1us → 2us",
		"It spent 8.000 µs more sending.", "+8.000 µs = +8.000 µs ideal", "% worse")
	if strings.ContainsAny(u.stdout.String(), "\x1b\u00a0") {
		t.Errorf("the text is not plain: %q", &u.stdout)
	}
	u.hasOnly("after before tiny.yaml")

	u.types("compare before", statusBadInput)
	u.sees(&u.stderr, "give two folders")
	u.types("compare before absent", statusBadInput)
	u.sees(&u.stderr, "absent is not a result folder")
	u.saves("after/campaign.json", "{}")
	u.types("compare before after", statusBadInput)
	u.sees(&u.stderr, "after holds a campaign")
}

func TestCompareReplacesOnlyItsOwnPage(t *testing.T) {
	u := newUser(t)
	u.saves("tiny.yaml", tinyLab)
	u.types("run tiny.yaml -o a", statusDone)
	u.types("compare a a -o page.html", statusDone)
	u.types("compare a a -o page.html", statusDone)
	u.sees(&u.stdout, "Page: page.html")

	report := read(t, "a/report.html")
	must(t, os.Mkdir("folder.html", 0o777))
	for flags, problem := range map[string]string{
		"a/report.html": "add --force", "tiny.yaml --force": "ends in .html",
		"folder.html --force": "not a plain file", "absent/page.html": "is not there",
	} {
		u.types("compare a a -o "+flags, statusBadInput)
		u.sees(&u.stderr, problem)
	}
	if read(t, "a/report.html") != report || read(t, "tiny.yaml") != tinyLab {
		t.Error("a refused command changed a file")
	}
	u.types("compare a a -o a/report.html --force", statusDone)
	if read(t, "a/report.html") != read(t, "page.html") {
		t.Error("--force did not replace the file")
	}
}
