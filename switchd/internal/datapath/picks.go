package datapath

import (
	"reflect"
	"strings"

	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
)

func isBuiltIn(b balance.Balancer) bool {
	t := reflect.TypeOf(b)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return strings.HasPrefix(t.PkgPath(), "gselab/switchd/internal/")
}

func refusePick(s *Switch, port uint16, live []uint16) {
	chassis.Refuse("load_balancing %s picked port %d of %s, which is not among the live next hops %v; return one of those, not its index",
		s.Settings.LoadBalancing, port, s.Name, live)
}
