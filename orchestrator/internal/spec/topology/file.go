package topology

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// These have room for the most links.
const (
	maxFile  = 16 * units.MiB
	maxLines = maxLinks + 50_000
)

// Imported is what a topology file says beside its nodes and links.
type Imported struct {
	// HostNumbers has each host's node number in an ns-3 file, and is nil without one.
	HostNumbers []int
	Losses      []Loss
	// SwitchLatency is zero if the file gives none.
	SwitchLatency units.Time
}

// Loss is the share of its frames that a link loses, in each direction.
type Loss struct {
	Link string
	Rate units.Fraction
}

// row is a line of a file that has more than a comment.
type row struct {
	line  int
	words []string
}

func (r row) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", r.line, fmt.Sprintf(format, args...))
}

func (r row) quoted() string { return spelling.Quote(strings.Join(r.words, " ")) }

// count reads a word that is a whole number.
func (r row) count(word int, what string, least, most int) (int, error) {
	n, err := strconv.Atoi(r.words[word])
	if err != nil || n < least || n > most {
		return 0, r.errorf("%s is %s; give a whole number from %d to %d", what, spelling.Quote(r.words[word]), least, most)
	}
	return n, nil
}

func startsWithDigit(word string) bool { return word[0] >= '0' && word[0] <= '9' }

func readRows(data []byte) ([]row, error) {
	if units.Bytes(len(data)) > maxFile {
		return nil, fmt.Errorf("the file is larger than %s; use a smaller fabric", maxFile)
	}
	if count := bytes.Count(data, []byte("\n")); count > maxLines {
		return nil, fmt.Errorf("the file has %d lines, and a fabric has at most %d links; use a smaller one", count, maxLinks)
	}
	lines, err := document.Lines(data)
	if err != nil {
		return nil, err
	}
	var rows []row
	for i, line := range lines {
		if strings.ContainsRune(line, 0) {
			return nil, errors.New("the file is not text; name a topology file of ns-3 or htsim")
		}
		line, _, _ = strings.Cut(line, "#")
		if words := strings.FieldsFunc(line, unicode.IsSpace); len(words) > 0 {
			rows = append(rows, row{i + 1, words})
		}
	}
	return rows, nil
}

// importer builds the graph of a file. Its spec is a copy, with the cables' defaults.
type importer struct {
	spec     Spec
	problems problems
	// servers is nil unless the file has NVSwitches, and inServers has their numbers.
	servers   *Servers
	inServers map[int]bool
}

func (im *importer) warnf(format string, args ...any) {
	im.problems = append(im.problems, Problem{Message: fmt.Sprintf(format, args...), Warning: true})
}

func (s *Spec) buildFile(data []byte, p *problems) *Graph {
	s.refuseShaping(p, "the file")
	const fromFile = "the file gives each link's rate, delay and number; remove this, and change links with overrides"
	p.refuseIf(s.Link.Rate != 0 || s.Link.Delay != 0 || s.Link.Parallel != 0, "link", fromFile)
	p.refuseIf(s.Uplink.Rate != 0 || s.Uplink.Delay != 0 || s.Uplink.Parallel != 0, "uplink", fromFile)
	if p.fatal() {
		return nil
	}
	im := importer{spec: *s}
	im.spec.inheritCables(p)
	g, err := im.read(data)
	if err != nil {
		im.problems = problems{{Message: err.Error()}}
	}
	for _, found := range im.problems {
		if line, ok := strings.CutPrefix(found.Key, lineKey); ok {
			found.Message = fmt.Sprintf("line %s: %s", line, found.Message)
		}
		*p = append(*p, Problem{"file", s.File + ": " + found.Message, found.Warning})
	}
	if im.servers != nil {
		s.inheritServers(*im.servers, p)
	}
	if p.fatal() {
		return nil
	}
	return g
}

// lineKey and a number is the key of a problem with a line of the file.
const lineKey = "file."

// read recognises the format by its first line, below any title.
func (im *importer) read(data []byte) (*Graph, error) {
	rows, err := readRows(data)
	if err != nil {
		return nil, err
	}
	for i, r := range rows {
		isNS3 := r.looksLikeNS3Header()
		isHtsim := len(r.words) == 2 && startsWithDigit(r.words[1]) && slices.Contains(htsimHeader, spelling.Fold(r.words[0]))
		if i > 0 && (isNS3 || isHtsim) {
			im.warnf("the text above line %d is taken for a title; start each of its lines with #", r.line)
		}
		switch {
		case isNS3 && i > 0 && isCountAndFlow(rows[i-1], r):
			return nil, r.errorf("%s is not the counts of a topology but a flow; use pattern: file under traffic", r.quoted())
		case isNS3:
			return im.readNS3(rows[i:])
		case isHtsim:
			return im.readHtsim(rows[i:])
		}
	}
	return nil, errors.New(`this is not a topology of ns-3, which starts with three counts such as "66 1 65", or of htsim, which starts with a line such as "Nodes 128"`)
}

// isCountAndFlow recognises the start of ns-3's flows, which have as many numbers as some headers.
func isCountAndFlow(first, second row) bool {
	return len(first.words) == 1 && len(second.words) >= 5 && allStartWithDigits(slices.Concat(first.words, second.words))
}

func checkCable(c Cable) error {
	switch {
	case c.Rate < slowestRate || c.Rate > fastestRate:
		return fmt.Errorf("the rate is %s; give one from %s to %s", c.Rate, slowestRate, fastestRate)
	case c.Delay < shortestDelay || c.Delay > longestDelay:
		return fmt.Errorf("the delay is %s; give one from %s to %s", c.Delay, shortestDelay, longestDelay)
	}
	return nil
}
