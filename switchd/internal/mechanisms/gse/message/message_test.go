package message

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// The places are those that the page on the wire format gives.
func TestEachFieldHasItsPlaceInTheControlLayout(t *testing.T) {
	config := &device.Config{
		ID: 9, Settings: new(device.Settings), Directory: &device.Directory{Prefixes: []device.Prefix{{Node: 20}, {Node: 21}}},
	}
	c := chassis.New(config, chassis.Hardware{NewArbiter: func(*chassis.Chassis) chassis.Arbiter { return nil }}, nil, new(frame.Pool))
	way, stream := Way{Src: 1, Dst: 2, SrcGSP: 3, DstGSP: 4}, Stream{Src: 0, Dst: 1, Priority: 3}

	request := NewRequest(c, way, 5)
	RequestOf(request).Has, RequestOf(request).Wants, RequestOf(request).Generation = 100, 200, 7
	SetRepeats(request, 2)
	grant := NewGrant(c, way, 5, 50)
	GrantOf(grant).Waited, GrantOf(grant).Limit, GrantOf(grant).ExtraPush, GrantOf(grant).Generation = 30, 150, 6, 7
	notice := Notice{About: AboutData, GSP: 4, Wait: units.Microsecond}
	feedback := Feedback{Dst: 2, Class: 5, Bytes: 300, Within: units.Microsecond}
	const stamp = 11<<32 | 12

	type fields struct {
		src, dst, arg uint32
		opcode        uint8
		flags         frame.Flags
		header        frame.GSEHeader
	}
	for f, want := range map[*frame.Frame]fields{
		request:                     {1, 2, 2, 5, 0, frame.GSEHeader{Seq: 100, Offset: 200, SrcGSP: 3, DstGSP: 4, Generation: 7}},
		grant:                       {2, 1, 50, 5, 0, frame.GSEHeader{Seq: 30, Offset: 150, SrcGSP: 4, DstGSP: 3, PKTC: 6, Generation: 7}},
		NewCallForDGSQ(c, way, 5):   {2, 1, 0, 5, frame.BECN, frame.GSEHeader{SrcGSP: 4, DstGSP: 3}},
		notice.Frame(c, 8):          {9, 8, 1000, 1, 0, frame.GSEHeader{DstGSP: 4}},
		feedback.Frame(c, 1):        {2, 1, 1000, 5, 0, frame.GSEHeader{Offset: 300}},
		NewMarker(c, stream, stamp): {9, 21, 0, 0, 0, frame.GSEHeader{Seq: 11, Offset: 12, DstGSP: 1}},

		NewMarkerRequest(c, stream, stamp, true): {9, 20, 0, 0, frame.BECN, frame.GSEHeader{Seq: 11, Offset: 12, DstGSP: 1}},
	} {
		if got := (fields{f.Src, f.Dst, f.Arg, f.Opcode, f.Flags, f.GSE}); got != want {
			t.Errorf("%s: got %+v, want %+v", f.Kind.Name(), got, want)
		}
	}
	if marker := NewMarker(c, stream, stamp); StreamOf(marker) != stream || Stamp(marker) != stamp {
		t.Errorf("a marker reads back as %+v at %d", StreamOf(marker), Stamp(marker))
	}
	if WayOf(request) != way || GrantedWay(grant) != way {
		t.Errorf("the way reads back as %+v from a request and %+v from a grant", WayOf(request), GrantedWay(grant))
	}
	if ReadNotice(notice.Frame(c, 8)) != notice || ReadFeedback(feedback.Frame(c, 1)) != feedback {
		t.Error("a notice or feedback does not read back as it was written")
	}
}
