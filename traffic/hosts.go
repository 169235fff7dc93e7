package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Hosts is a list of hosts as a lab file writes it: "h3", "h2-h6", "h8-h63/8"
// for every eighth, "h1,h3,h8-h11" or "all". The empty list means that none was given.
type Hosts string

const allHosts Hosts = "all"

// span is an inclusive range of host numbers, of which it takes the first and then one in every stride.
type span struct{ first, last, stride int }

var (
	spanSyntax = regexp.MustCompile(`(?i)^h(\d{1,9})(?:-h?(\d{1,9})(?:/(\d{1,9}))?)?$`)
	// Word processors turn a hyphen into a longer dash.
	dash  = regexp.MustCompile(`\s*(?:[-–—]|\.\.)\s*`)
	slash = regexp.MustCompile(`\s*/\s*`)
)

// UnmarshalText checks the syntax of a list, and keeps it in its plain spelling.
func (h *Hosts) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), string(allHosts)) {
		*h = allHosts
		return nil
	}
	spans, err := parseSpans(string(text))
	if err != nil {
		return err
	}
	parts := make([]string, len(spans))
	for i, s := range spans {
		parts[i] = fmt.Sprintf("h%d", s.first)
		if s.last > s.first {
			parts[i] += fmt.Sprintf("-h%d", s.last)
		}
		if s.last > s.first && s.stride > 1 {
			parts[i] += fmt.Sprintf("/%d", s.stride)
		}
	}
	*h = Hosts(strings.Join(parts, ","))
	return nil
}

// MarshalText returns the list as it is.
func (h Hosts) MarshalText() ([]byte, error) { return []byte(h), nil }

func parseSpans(text string) ([]span, error) {
	const forms = "write h3, h2-h6, h0-h63/8 for every eighth, a list such as h1,h3, or all"
	text = slash.ReplaceAllString(dash.ReplaceAllString(text, "-"), "/")
	var spans []span
	for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		match := spanSyntax.FindStringSubmatch(item)
		if match == nil {
			return nil, fmt.Errorf("%.40q is not a host or a range of hosts; %s", item, forms)
		}
		// The syntax admits only numbers that fit.
		first, _ := strconv.Atoi(match[1])
		last := first
		if match[2] != "" {
			last, _ = strconv.Atoi(match[2])
		}
		if last < first {
			return nil, fmt.Errorf("%s runs backwards; write h%d-h%d", item, last, first)
		}
		stride, _ := strconv.Atoi(cmp.Or(match[3], "1"))
		if stride == 0 {
			return nil, fmt.Errorf("%s has a stride of 0; write h%d-h%d for every host, or h%[2]d-h%[3]d/2 for every second", item, first, last)
		}
		spans = append(spans, span{first, last, stride})
	}
	if spans == nil {
		return nil, errors.New("the list of hosts is empty; " + forms)
	}
	return spans, nil
}

// Expand returns the hosts in the order written, for a lab of count hosts.
func (h Hosts) Expand(count int) ([]uint32, error) {
	if count == 0 {
		return nil, errors.New("the lab has no hosts")
	}
	spans := []span{{0, count - 1, 1}}
	if h != allHosts {
		var err error
		if spans, err = parseSpans(string(h)); err != nil {
			return nil, err
		}
	}
	var hosts []uint32
	listed := make([]bool, count)
	for _, s := range spans {
		if s.last >= count {
			return nil, fmt.Errorf("there is no h%d; the lab's hosts are h0-h%d", s.last, count-1)
		}
		for host := s.first; host <= s.last; host += s.stride {
			if listed[host] {
				return nil, fmt.Errorf("h%d is listed twice; for more flows from it, add another traffic entry", host)
			}
			listed[host] = true
			hosts = append(hosts, uint32(host))
		}
	}
	return hosts, nil
}

// hosts resolves a key that lists hosts.
func (e *entry) hosts(key string, list Hosts) []uint32 {
	hosts, err := list.Expand(len(e.env.HostRates))
	if err != nil {
		e.failf(key, "%v", err)
	}
	return hosts
}

// oneHost resolves a key that names a single host.
func (e *entry) oneHost(key string, list Hosts) (host uint32, ok bool) {
	hosts := e.hosts(key, list)
	if len(hosts) != 1 {
		e.failf(key, "pattern %s takes one host for %q, not %d; name one, or add a traffic entry for each", e.Pattern, key, len(hosts))
		return 0, false
	}
	return hosts[0], true
}

// peers resolves the key hosts, for a pattern in which they send to each other.
func (e *entry) peers() []uint32 {
	hosts := e.hosts("hosts", e.Hosts)
	if len(hosts) < 2 {
		e.failf("hosts", "pattern %s needs at least two hosts", e.Pattern)
	}
	return hosts
}
