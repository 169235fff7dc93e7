package control

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

type timerOnly struct {
	device.NIC
	at units.Time
}

func (n *timerOnly) WakeAt(at units.Time) { n.at = at }

func TestALongWaitBeginsWithTheLinksAndIsSetOnceATimerReachesIt(t *testing.T) {
	nic := &timerOnly{}
	held := &heldApplication{nic: nic, wait: 600 * units.Second, start: units.Never}
	held.review(0, false)
	held.review(5*units.Second, true)
	if held.review(300*units.Second, true); nic.at != 0 {
		t.Errorf("the timer is set to %v, which is too far off to come", nic.at)
	}
	if held.review(400*units.Second, false); nic.at != 605*units.Second {
		t.Errorf("the timer is set to %v", nic.at)
	}
}
