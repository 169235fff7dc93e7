package device

import (
	"bytes"
	"encoding/gob"
	"testing"
)

type message struct {
	Settings Settings
	Counters Counters
}

func sent(t testing.TB) (message, []byte) {
	var m message
	// A zero must not come back as the default.
	toy.Set(&m.Settings, toySettings{Gain: 0.1 + 0.7, Mode: "fast", Turns: []ArbitrationEntry{{1, 2}}})
	toyGroup.Of(&m.Counters).ByLane[1] = 4
	data, err := encodeGob(&m)
	if err != nil {
		t.Fatal(err)
	}
	return m, data
}

func receive(data []byte) (m message, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&m)
	return m, err
}

func TestAddedSectionsAndGroupsSurviveGob(t *testing.T) {
	want, data := sent(t)
	got, err := receive(data)
	wantEqual(t, "error", err, nil)
	wantEqual(t, "received", got, want)
}

func TestWhatAnotherBuildAddedIsRefused(t *testing.T) {
	_, data := sent(t)
	for _, c := range []struct{ own, theirs, want string }{
		{"\x03toy", "\x03top", `the settings "top" were sent to a program that lacks their mechanism`},
		{"Gain float64", "Loss float64", `the settings "toy" were sent as {Loss float64;`},
		{"ByLane [2]", "ByLane [3]", `the counters "toy" were sent as {Marks int64; ByLane [3]int64;`},
	} {
		_, err := receive(bytes.ReplaceAll(data, []byte(c.own), []byte(c.theirs)))
		wantRefusal(t, err, c.want)
	}
}

func FuzzAddedSettingsAndCounters(f *testing.F) {
	m, _ := sent(f)
	for _, added := range []gob.GobEncoder{m.Settings.Added, m.Counters.Added} {
		data, err := added.GobEncode()
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m message
		_, _ = m.Settings.Added.GobDecode(data), m.Counters.Added.GobDecode(data)
		// Whatever was taken in can be read, and sent on.
		_, _ = toy.Of(&m.Settings), toyGroup.Of(&m.Counters)
		if _, err := encodeGob(&m); err != nil {
			t.Error(err)
		}
	})
}
