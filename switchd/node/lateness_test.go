package node

import (
	"testing"

	"gselab/switchd/units"
)

func TestLatenessGivesBoundsThatHold(t *testing.T) {
	const us = units.Microsecond
	var quick, slow Lateness
	for range 98 {
		quick.Observe(60 * us)
	}
	quick.Observe(-20 * us)
	slow.Observe(3 * units.Second)
	if got := quick.Within(0.5); got != 60*us {
		t.Errorf("half are within %v, and none is over 60us", got)
	}
	quick.Add(&slow)
	if quick.Count() != 100 || quick.Within(0.01) != 50*us || quick.Within(0.99) != 100*us || quick.Within(1) != 3*units.Second {
		t.Errorf("got %+v", quick)
	}
}
