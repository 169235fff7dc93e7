package traffic

import (
	"slices"
	"strings"
	"testing"
)

func TestHostListsGetOneSpelling(t *testing.T) {
	for text, want := range map[string]Hosts{
		"h3": "h3", " ALL ": "all", "H2 - H6": "h2-h6", "h2-6": "h2-h6", "h2–h6": "h2-h6", "h2..h6": "h2-h6",
		"h1, h3 h8-h9,": "h1,h3,h8-h9", "h04-h4": "h4",
		"h8-h1023/8": "h8-h1023/8", "H0 - 15 / 04, h1": "h0-h15/4,h1", "h2-h6/1": "h2-h6", "h3-h3/8": "h3",
	} {
		var got Hosts
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q: got %q, %v, want %q", text, got, err, want)
		}
	}
}

func TestBadHostListsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "3": "write h3", "leaf0": `"leaf0" is not a host`, "h6-h2": "write h2-h6",
		"h1-": "not a host", "h99999999999999999999": "not a host", "h1,all": "not a host",
		"h0-h7/0": "stride of 0", "h0-h7/": "not a host", "h0/8": "h0-h63/8", "all/8": "h0-h63/8", "h0-h7/-2": "not a host",
		"h0-h7/2/2": "not a host", "h0-h7/h2": "not a host",
	} {
		if err := new(Hosts).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", text, err, want)
		}
	}
}

func TestAStrideCountsFromTheFirstHost(t *testing.T) {
	for list, want := range map[Hosts][]uint32{
		"h1-h15/4": {1, 5, 9, 13}, "h0-h8/4": {0, 4, 8}, "h2-h5/999999999": {2}, "h0-h3/2,h1-h3/2": {0, 2, 1, 3},
	} {
		if got, err := list.Expand(16); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", list, got, err, want)
		}
	}
	for list, want := range map[Hosts]string{"h0-h15/2,h0-h15/3": "h0 is listed twice", "h0-h16/8": "there is no h16"} {
		if _, err := list.Expand(16); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", list, err, want)
		}
	}
}

func FuzzHosts(f *testing.F) {
	f.Add("h1, h3 - 7")
	f.Add("All")
	f.Add("h1-h15 / 4,h2-6/2")
	f.Fuzz(func(t *testing.T, text string) {
		var first, second Hosts
		if first.UnmarshalText([]byte(text)) != nil {
			return
		}
		written, _ := first.MarshalText()
		if err := second.UnmarshalText(written); err != nil || first != second {
			t.Fatalf("%q came back as %q, %v", first, second, err)
		}
		if hosts, err := first.Expand(16); err == nil && slices.Max(hosts) >= 16 {
			t.Fatalf("%q gave %v", first, hosts)
		}
	})
}
