package frame

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Link retry copies every route update, and an update that withdraws nothing has an empty body.
func TestACopyOfAnEmptyBodyIsItsOwn(t *testing.T) {
	var pool Pool
	withBody := func(body string) *Frame {
		f := pool.New()
		f.Kind = Routes
		pool.SetBody(f, []byte(body))
		return f
	}
	empty := withBody("")
	pool.Free(pool.Copy(empty))
	pool.Free(empty)
	first, second := withBody("first"), withBody("second")
	if string(pool.Body(first)) != "first" || string(pool.Body(second)) != "second" {
		t.Errorf("the next two frames have the bodies %q and %q", pool.Body(first), pool.Body(second))
	}
}

func TestEveryFrameKeepsItsBodyAndExtension(t *testing.T) {
	type held struct {
		frame           *Frame
		body, extension []byte
	}
	short := rapid.SliceOfN(rapid.Byte(), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		var pool Pool
		var frames []held
		pick := func(t *rapid.T) int {
			if len(frames) == 0 {
				t.Skip("there is no frame")
			}
			return rapid.IntRange(0, len(frames)-1).Draw(t, "frame")
		}
		t.Repeat(map[string]func(*rapid.T){
			"new": func(t *rapid.T) {
				h := held{pool.New(), short.Draw(t, "body"), short.Draw(t, "extension")}
				h.frame.Kind = Routes
				pool.SetBody(h.frame, h.body)
				if len(h.extension) > 0 {
					copy(pool.Extend(h.frame, len(h.extension)), h.extension)
				}
				frames = append(frames, h)
			},
			"copy": func(t *rapid.T) {
				h := frames[pick(t)]
				frames = append(frames, held{pool.Copy(h.frame), h.body, h.extension})
			},
			"free": func(t *rapid.T) {
				i := pick(t)
				pool.Free(frames[i].frame)
				frames = slices.Delete(frames, i, i+1)
			},
			"": func(t *rapid.T) {
				for _, h := range frames {
					body, extension := pool.Body(h.frame), pool.Extension(h.frame)
					if !bytes.Equal(body, h.body) || !bytes.Equal(extension, h.extension) {
						t.Fatalf("a frame has %x and %x, want %x and %x", body, extension, h.body, h.extension)
					}
				}
			},
		})
	})
}

func TestFramesThatFlowOneWayBetweenForksAreUsedAgain(t *testing.T) {
	var sender Pool
	receiver := sender.Fork()
	frames, handles := map[*Frame]bool{}, map[uint32]bool{}
	for i := range 20 * batch {
		f, body := sender.New(), bytes.Repeat([]byte{byte(i)}, i%(2*shortBody))
		f.Kind = Routes
		sender.SetBody(f, body)
		sender.Extend(f, 1)[0] = byte(i)
		frames[f], handles[f.Arg] = true, true
		receiver.CutBody(f, i%100)
		if got := receiver.Body(f); !bytes.Equal(got, body[:min(len(body), i%100)]) || !bytes.Equal(receiver.Extension(f), []byte{byte(i)}) {
			t.Fatalf("frame %d arrives with %x and %x", i, got, receiver.Extension(f))
		}
		receiver.Free(f)
	}
	// The receiver keeps two batches, and the sender has one.
	if len(frames) > 3*batch || len(handles) > 3*batch {
		t.Errorf("%d frames and %d bodies were made, want at most %d", len(frames), len(handles), 3*batch)
	}
}
