package fibrechannel

import (
	"maps"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/units"
)

// A group's number takes the place of a node's in Dst. These give the addresses of 224.0.0.0/4.
const firstGroup, groups = (224-10)<<24 - 1, 1 << 28

func isGroup(dst uint32) bool { return dst >= firstGroup }

type groupKey struct{ src, number uint32 }

// trees are a switch's part in class 6. The source sends a join to each member,
// and every switch on the way makes its next hop a branch. Branches last as
// long as joins renew them.
type trees struct {
	*datapath.Switch
	byGroup map[groupKey]*tree
	// sweepAt is the number of trees at which those that have run out are next removed.
	sweepAt int
}

type tree struct {
	// root is the one port that frames are taken from, should two paths meet here.
	root     branch
	branches []branch
}

type branch struct {
	port    *chassis.Port
	expires units.Time
}

func (b branch) gone(now units.Time) bool { return b.expires <= now || !b.port.Up }

func (ts *trees) join(now units.Time, in *chassis.Port, f *frame.Frame) {
	ways := waysTo(ts.Switch, f.Dst, new([1]uint16))
	if len(ways) == 0 {
		ts.Pass(now, nil, f)
		return
	}
	key, expires := groupKey{f.Src, groupView.Of(f).group}, now+leaseTrips*tripOf(f)
	t := ts.byGroup[key]
	if t == nil {
		if len(ts.byGroup) >= ts.sweepAt {
			maps.DeleteFunc(ts.byGroup, func(_ groupKey, old *tree) bool { return old.root.expires <= now })
			ts.sweepAt = 2 * len(ts.byGroup)
		}
		t = new(tree)
		ts.byGroup[key] = t
	}
	if t.root.gone(now) || t.root.port == in {
		t.root = branch{in, expires}
	}
	t.branches = slices.DeleteFunc(t.branches, func(b branch) bool { return b.gone(now) })
	i := slices.IndexFunc(t.branches, func(b branch) bool { return slices.Contains(ways, b.port.Index) })
	if i < 0 {
		way := chassis.Mix(chassis.Mix(uint64(key.src)<<32|uint64(key.number))^uint64(ts.ID)) % uint64(len(ways))
		i, t.branches = len(t.branches), append(t.branches, branch{port: &ts.Ports[ways[way]]})
	}
	t.branches[i].expires = expires
	ts.Pass(now, t.branches[i].port, f)
}

func (ts *trees) replicate(now units.Time, in *chassis.Port, f *frame.Frame) {
	var last *chassis.Port
	if t := ts.byGroup[groupKey{f.Src, f.Dst}]; t != nil && t.root.port == in {
		for _, b := range t.branches {
			if b.gone(now) {
				continue
			}
			if last != nil {
				// Only the original is in packet memory, and in the accounts of the link that it came by.
				twin := ts.Copy(f)
				twin.In = chassis.NoPort
				ts.Counters.FibreChannel.Copies++
				ts.Pass(now, last, twin)
			}
			last = b.port
		}
	}
	ts.Pass(now, last, f)
}
