package frame

import (
	"strings"
	"testing"
)

func TestAViewsFieldsCrossTheWire(t *testing.T) {
	type fields struct {
		load  int32
		_     uint32
		port  uint16
		_, _  uint16
		level uint8
	}
	view := NewView[fields]()
	var pool Pool
	f, want := &Frame{Kind: hint, Size: MinSize}, fields{load: -2, port: 0x0102, level: 9}
	*view.Of(f) = want
	if f.GSE != (GSEHeader{Seq: 1<<32 - 2, SrcGSP: 0x0102, Generation: 9}) {
		t.Errorf("the scratch bytes are %+v", f.GSE)
	}
	if got, err := pool.Decode(pool.Encode(nil, f)); err != nil || *view.Of(got) != want {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestAViewThatMissesTheWordsPanics(t *testing.T) {
	for want, use := range map[string]func(){
		"not a struct": func() { NewView[uint32]() },
		"7 fields":     func() { NewView[GSEHeader]() },
		"field 1 (Time uint64) is not an integer of 32 bits":  func() { NewView[struct{ Time uint64 }]() },
		"field 1 (Load float32) is not an integer of 32 bits": func() { NewView[struct{ Load float32 }]() },
		"field 3 (C uint32) is not an integer of 16 bits":     func() { NewView[struct{ A, B, C uint32 }]() },
		"make it with NewView":                                func() { View[[17]byte]{}.Of(new(Frame)) },
	} {
		if got := panicOf(use); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
