package roce_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func TestNewFlowReachesAHostThatHasRestarted(t *testing.T) {
	for _, recovery := range []string{"go-back-n", "selective-repeat"} {
		topology := fabrictest.Star(2)
		topology.Inject("h0", node.Fault{Kind: node.NodeDown, At: 100 * us, Until: 200 * us})
		s := fabrictest.Scheme("roce")
		s.LossRecovery = recovery
		f := fabrictest.New(t, topology, s, 1)
		f.Flow(1, 0, 100*units.KB)
		after := f.Flow(1, 0, 100*units.KB)
		after.Start = 300 * us
		if f.RunUntil(400 * us); after.End == 0 || after.Failure != "" {
			t.Errorf("%s: ended at %v with %q", recovery, after.End, after.Failure)
		}
	}
}

func TestReadFailsIfItsSourceRestartsAndTheNextSucceeds(t *testing.T) {
	topology := fabrictest.Star(2)
	topology.Inject("h0", node.Fault{Kind: node.NodeDown, At: 100 * us, Until: 200 * us})
	f := fabrictest.New(t, topology, fabrictest.Scheme("roce"), 1)
	before, during, after := f.Flow(1, 0, units.KB), f.Flow(1, 0, 5*units.MB), f.Flow(1, 0, units.KB)
	before.Operation, during.Operation, after.Operation, after.Start = device.Read, device.Read, device.Read, 300*us
	f.RunUntil(5 * units.Millisecond)
	if during.Failure == "" || after.End == 0 || after.End > 320*us || after.Failure != "" {
		t.Errorf("the read under way ended with %q; the next at %v with %q", during.Failure, after.End, after.Failure)
	}
}
