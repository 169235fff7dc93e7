//go:build linux

package guest

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Counters are those of `rdma statistic`, and the two that are named here.
type Counters map[string]int64

// The calls of Soft-RoCE's check of an ICRC, and those that found it wrong.
const (
	ICRCChecked = "icrc_checked"
	ICRCWrong   = "icrc_wrong"
)

// readCounters prints names and numbers in turn.
const readCounters = `cd /sys/kernel/tracing
read -r _ calls _ <kprobe_profile
echo ` + ICRCChecked + ` $calls ` + ICRCWrong + ` $(grep -c result= trace)
cd /sys/class/infiniband/rxe0/ports/1/hw_counters
echo 0 >lifespan
for name in *; do read -r count <$name; echo $name $count; done`

// Counters returns what has been counted since the guest booted.
func (g *Guest) Counters(ctx context.Context) (Counters, error) {
	output, err := g.Run(ctx, readCounters)
	if err != nil {
		return nil, err
	}
	counters := Counters{}
	for words := strings.Fields(output); len(words) >= 2; words = words[2:] {
		if counters[words[0]], err = strconv.ParseInt(words[1], 10, 64); err != nil {
			return nil, fmt.Errorf("the counters of %s are not names and numbers:\n%s", g.Name, output)
		}
	}
	return counters, nil
}
