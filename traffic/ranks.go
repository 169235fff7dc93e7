package traffic

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Ranks is the members of a job as a lab file writes them: Hosts, or their number.
type Ranks string

// The values of the key placement, the default first.
var placements = []string{"packed", "random", "rail"}

// UnmarshalText checks the syntax of a count or a list, and keeps it in its plain spelling.
func (r *Ranks) UnmarshalText(text []byte) error {
	if count, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		if count < 1 {
			return errors.New("a job has at least 1 rank; write their number, or hosts such as h0-h7")
		}
		*r = Ranks(strconv.Itoa(count))
		return nil
	}
	return (*Hosts)(r).UnmarshalText(text)
}

// MarshalText returns the count or the list as it is.
func (r Ranks) MarshalText() ([]byte, error) { return []byte(r), nil }

func (r Ranks) count() (count int, isCount bool) {
	count, err := strconv.Atoi(string(r))
	return count, err == nil && count > 0
}

// ranks resolves the keys that say where jobs run. place returns the hosts of
// all ranks, job after job.
func (e *entry) ranks() (perJob int, place func(*rand.Rand) []uint32) {
	count, isCount := e.Ranks.count()
	if !isCount {
		for _, key := range []struct {
			name  string
			given bool
		}{{"hosts", e.Hosts != ""}, {"placement", e.Placement != ""}, {"jobs", e.Jobs > 1}} {
			if key.given {
				e.failf(key.name, "%q needs the number of ranks in a job, as in {ranks: 4, hosts: h0-h7, jobs: 2, placement: packed}", key.name)
			}
		}
		hosts := e.hosts("ranks", Hosts(e.Ranks))
		return len(hosts), func(*rand.Rand) []uint32 { return hosts }
	}
	return count, e.placeRanks("ranks", count)
}

// placeRanks resolves the keys that say where jobs of so many ranks run. If there are too many, it blames key.
func (e *entry) placeRanks(key string, count int) (place func(*rand.Rand) []uint32) {
	pool := e.hosts("hosts", e.Hosts)
	if len(pool) > 0 && count > len(pool) {
		e.failf(key, "%d ranks need a host each, and there are %d; use fewer ranks or more hosts", count, len(pool))
	} else if len(pool) > 0 && e.Jobs > len(pool)/count {
		e.failf("jobs", "jobs do not share hosts, and %d hosts hold %d of %d ranks; use fewer jobs or more hosts", len(pool), len(pool)/count, count)
	}
	placement := e.choice("placement", e.Placement, placements)
	return func(random *rand.Rand) []uint32 {
		hosts := slices.Clone(pool)
		switch rails := e.env.Rails; {
		case placement == "random":
			random.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
		case placement == "rail" && rails != nil:
			slices.SortStableFunc(hosts, func(a, b uint32) int { return cmp.Compare(rails[a], rails[b]) })
		}
		return hosts[:count*e.Jobs]
	}
}
