package fast

import (
	"sort"

	"gselab/switchd/units"
)

// shifts has how far the fabric's clock has been behind the lab's, from each of its times on.
type shifts []timed[units.Time]

func (s *shifts) add(at, behind units.Time) {
	if last := len(*s) - 1; last >= 0 && (*s)[last].at == at {
		*s = (*s)[:last]
	}
	*s = append(*s, timed[units.Time]{at, behind})
}

// labTime returns that of a past time of the fabric's. While stale pieces were drained, the lab's clock stood still.
func (s shifts) labTime(t units.Time) units.Time {
	next := sort.Search(len(s), func(i int) bool { return s[i].at > t })
	if next > 0 {
		t += s[next-1].item
	}
	if next < len(s) {
		t = min(t, s[next].at+s[next].item)
	}
	return t
}
