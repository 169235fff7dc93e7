package main

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
	"gselab/traffic"
)

func TestDrawnLabsAreValidAndRepeat(t *testing.T) {
	dir := t.TempDir()
	for seed := range uint64(200) {
		s := draw(seed, healthy.shares)
		if again := draw(seed, healthy.shares); !reflect.DeepEqual(s, again) {
			t.Fatalf("seed %d draws two labs", seed)
		}
		// This scheme asks the least of a buffer.
		path, err := s.write(dir, "lab", "", "ecmp")
		testkit.Must(t, err)
		if _, _, err := load(path, "ecmp"); err != nil {
			t.Errorf("%v in\n%s", err, s.text(""))
		}
	}
}

func TestEachKeyAndOperationIsSuitedToTheScheme(t *testing.T) {
	for _, c := range keyChoices {
		for _, value := range c.values {
			s := incast()
			s.keys, s.traffic[0].operation = []key{{c.section, c.name, value}}, "read"
			// Each section is named after a preset that has it.
			path, err := s.suitedTo(c.section).write(t.TempDir(), "lab", "", c.section)
			testkit.Must(t, err)
			_, _, err = load(path, c.section)
			if own, other := s.suitedTo(c.section), s.suitedTo("roce"); err != nil || len(own.keys) != 1 || len(other.keys) != 0 {
				t.Errorf("%v gives %v, with %v for its scheme and %v for roce", s.keys, err, own.keys, other.keys)
			}
		}
	}
}

func TestDrawnLabsSpanTheirRanges(t *testing.T) {
	var text strings.Builder
	for seed := range uint64(3000) {
		s := draw(seed, healthy.shares)
		if s.hosts() > mostHosts || s.oversubscription() > mostOversubscription {
			t.Fatalf("seed %d has %d hosts at %.0f:1", seed, s.hosts(), s.oversubscription())
		}
		fmt.Fprintf(&text, "%s <%d tiers> <%d hosts> <%.0f:1>\n", s.text(""), len(s.tiers), s.hosts(), s.oversubscription())
	}
	wanted := []string{
		"<1 tiers>", "<4 tiers>", "<2 hosts>", "<128 hosts>", "<48:1>", "rate: 1Gbps", "rate: 800Gbps", "delay: 10ns", "delay: 400us",
		"parallel", "rails", "leaves_per_host", "gsos", "overrides", "payload", "buffer", "algorithm: tree", "trimming: false", "hpcc: {",
		"servers: {", "nccl: {", "clear_to_send: false", "flow_rows", "after: t", "tp: 2",
	}
	for _, pattern := range traffic.Patterns() {
		wanted = append(wanted, "pattern: "+pattern+",")
	}
	field, _ := reflect.TypeFor[traffic.Workload]().FieldByName("Operation")
	for _, operation := range strings.Fields(field.Tag.Get("oneof"))[1:] {
		wanted = append(wanted, "operation: "+operation)
	}
	for _, want := range wanted {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no lab has %q", want)
		}
	}
}
