package frame

import (
	"bytes"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func extended(pool *Pool, f *Frame, extension string) *Frame {
	copy(pool.Extend(f, len(extension)), extension)
	return f
}

func TestAnyKindSurvivesTheWireWithAnyShims(t *testing.T) {
	for _, kind := range append([]Kind{RoCE, PFC, Routes, Grant, LLDP}, newKinds...) {
		rapid.Check(t, func(t *rapid.T) {
			var sender, receiver Pool
			f := drawFrame(t, &sender, kind)
			if rapid.Bool().Draw(t, "extended") {
				extended(&sender, f, string(rapid.SliceOfN(rapid.Byte(), 1, MaxExtension).Draw(t, "extension")))
			}
			if rapid.Bool().Draw(t, "sequenced") {
				f.Sequence(rapid.Uint16().Draw(t, "number"))
			}
			b := sender.Encode(nil, f)
			got, err := receiver.Decode(b)
			if err != nil || len(b) != int(f.Size)-FCSSize || sender.SizeOf(f) != f.Size {
				t.Fatalf("%d bytes for %+v: %v", len(b), f, err)
			}
			if got, want := describe(&receiver, got), describe(&sender, f); got != want {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
			cut := rapid.IntRange(0, len(b)-1).Draw(t, "cut")
			if _, err := receiver.Decode(b[:cut:cut]); err == nil {
				t.Fatalf("accepted %d of %d bytes", cut, len(b))
			}
		})
	}
}

func TestAnExtensionFollowsTheAddressesAndTheLinksNumber(t *testing.T) {
	var pool Pool
	bare := pool.Encode(nil, dataFrame(8))
	got := pool.Encode(nil, sequenced(extended(&pool, dataFrame(8), "abc"), 0x0102))
	want := slices.Concat(bare[:12], []byte("\xF1\xC1\x00\x00\x01\x02"+"\x88\xB6\x00\x03abc"), bare[12:])
	if !bytes.Equal(got, want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func TestAnExtensionIsCopiedReplacedAndFreedWithItsFrame(t *testing.T) {
	var pool Pool
	f := extended(&pool, pool.Copy(dataFrame(8)), "first")
	twin := pool.Copy(f)
	pool.Extension(f)[0] = 'F'
	if string(pool.Extension(f)) != "First" || string(pool.Extension(twin)) != "first" || twin.Size != f.Size {
		t.Errorf("the frame has %q and its copy %q", pool.Extension(f), pool.Extension(twin))
	}
	if again := pool.Extend(twin, 2); !bytes.Equal(again, []byte{0, 0}) || twin.Size != dataFrame(8).Size+ExtensionSize(2) {
		t.Errorf("a second extension is %q, in a frame of %d bytes", again, twin.Size)
	}
	pool.RemoveExtension(twin)
	if pool.Extension(twin) != nil || twin.Size != dataFrame(8).Size {
		t.Errorf("without it the frame has %d bytes", twin.Size)
	}
	pool.Free(f)
	if reused := pool.New(); reused != f || pool.Extension(reused) != nil {
		t.Errorf("a new frame has the extension %q", pool.Extension(reused))
	}
}

func TestExtensionsThatComeAndGoDoNotAllocate(t *testing.T) {
	const inFlight, packets = 3000, 300_000
	var pool Pool
	var waiting Queue
	churn := func() {
		for i := range packets {
			// Frames without one come between, so that the table's keys keep changing.
			f := pool.New()
			if i%7 != 0 {
				pool.Extend(f, 42)
			}
			waiting.Push(f)
			if i >= inFlight {
				pool.Free(waiting.Pop())
			}
		}
		for waiting.Head() != nil {
			pool.Free(waiting.Pop())
		}
	}
	churn()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	churn()
	runtime.ReadMemStats(&after)
	if allocations := after.Mallocs - before.Mallocs; allocations > packets/10_000 {
		t.Errorf("%d allocations for %d packets", allocations, packets)
	}
}
