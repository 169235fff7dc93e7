package run

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestAPanicIsPlacedInTheCodeThatItsReaderCanChange(t *testing.T) {
	modules := []string{"main", "gselab", "gselab-swift", "gselab/contrib", "example.com/cc.v2"}
	for functions, want := range map[string]string{
		"runtime.goPanicIndex gselab-swift.plug.func1 gselab/switchd.New":          " at f.go:1",
		"internal/runtime/maps.assign slices.Max[...] example.com/cc%2ev2.(*C).On": " at f.go:2",
		"gselab/switchd/frame.View gselab/switchd.Send gselab-swift/cc.On main.f":  " at f.go:0, called from f.go:2",
		"gselab/switchd.Send gselab/contrib.On":                                    " at f.go:0, called from f.go:1",
		"gselab/switchd.Send main.plug":                                            " at f.go:0, called from f.go:1",
		"runtime.sigpanic gselab/switchd.Send sync.(*WaitGroup).Go main.main":      " at f.go:1",
		"runtime.goexit": "",
	} {
		var frames []runtime.Frame
		for line, function := range strings.Fields(functions) {
			frames = append(frames, runtime.Frame{Function: function, File: "f.go", Line: line})
		}
		if got := placeOf(frames, modules); got != want {
			t.Errorf("%s: %q, want %q", functions, got, want)
		}
	}
}

func TestAPanicThatIsRaisedAgainKeepsItsPlace(t *testing.T) {
	var line int
	err := func() (err error) {
		defer Catch("mine", &err)
		defer func() { panic(recover()) }()
		_, _, line, _ = runtime.Caller(0)
		return fmt.Errorf("%d", slices.Max([]int{}))
	}()
	if want := fmt.Sprintf("panic_test.go:%d: slices.Max: empty list\n", line+1); !strings.Contains(err.Error(), want) {
		t.Errorf("no %q in: %v", want, err)
	}
}
