package chassis

import (
	"fmt"
	"strings"
	"testing"

	"gselab/switchd/frame"
)

func TestAFrameWaitsInTheLaneOfItsKind(t *testing.T) {
	for kind, want := range map[frame.Kind]uint8{frame.RoCE: 5, frame.Marker: 5, frame.Grant: ControlLane, frame.Credit: LinkLane} {
		if got := Lane(&frame.Frame{Kind: kind, Priority: 5}); got != want {
			t.Errorf("%s waits in lane %d, want %d", kind.Name(), got, want)
		}
	}
}

func TestMakingOrSendingAnUnknownKindPanics(t *testing.T) {
	for name, use := range map[string]func(){
		"making":  func() { new(Chassis).Originate(200) },
		"sending": func() { new(Port).Send(0, &frame.Frame{Kind: 200}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "kind 200 is unknown") {
					t.Errorf("got %q", got)
				}
			}()
			use()
		})
	}
}
