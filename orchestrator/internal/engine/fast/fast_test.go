package fast

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

func TestAScheduleGivesItsItemsByTimeAndThenByHost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s schedule[int]
	var waiting []int
	for range 20_000 {
		if len(waiting) == 0 || random.IntN(100) < 52 {
			at, host := random.IntN(50), random.IntN(10)
			s.push(units.Time(at), uint32(host), 10*at+host)
			waiting = append(waiting, 10*at+host)
			continue
		}
		want, next := slices.Min(waiting), s.next()
		if got := s.pop(); got.item != want || got.at != units.Time(want/10) || next != got.at {
			t.Fatalf("got %+v, announced for %d; want %d", got, next, want)
		}
		first := slices.Index(waiting, want)
		waiting = slices.Delete(waiting, first, first+1)
	}
	var late schedule[int]
	if late.push(units.Never, 3, 0); late.next() != units.Never {
		t.Errorf("what is never due comes at %v", late.next())
	}
}

func TestARowHasEveryCounterUnderItsMeaning(t *testing.T) {
	c := device.Counters{Originated: 1, RecentPeakBufferBytes: 2, Ports: make([]device.PortCounters, 2)}
	c.Drops[device.DropBufferFull], c.Drops[device.DropLinkDown], c.GSE.Grants = 3, 4, 5
	c.Ports[1] = device.PortCounters{TxPauseFrames: 6, ECNMarks: 7, QueueBytes: 8, PauseStormsEnded: 9}
	want := []meaning{1: other, recentPeak, overflow, loss, total, sign, feedback, other, total}

	l := theLayout()
	row := l.read(&c, nil)
	for value := int64(1); value < int64(len(want)); value++ {
		i := slices.Index(row, value)
		if i < 0 || l.meaningAt(i) != want[value] {
			t.Fatalf("the counter with %d is at %d in the row, or has another meaning", value, i)
		}
		row[i] *= 10
	}
	if l.write(row, &c); c.GSE.Grants != 50 || c.Ports[1].PauseStormsEnded != 90 || c.Ports[0] != (device.PortCounters{}) {
		t.Errorf("written back as %+v", c)
	}
}

func TestStretchesStayBoundedAndKeepTheirSum(t *testing.T) {
	var s skips
	s.add(0, 5)
	s.add(5, 10)
	if want := []engine.Stretch{{From: 0, Until: 10, Skipped: 10}}; !slices.Equal(s.stretches, want) {
		t.Fatalf("two that touch became %v", s.stretches)
	}
	const more = 3 * mostStretches
	for i := units.Time(1); i <= more; i++ {
		s.add(i*i+10, i*i+12)
	}
	var sum units.Time
	for _, each := range s.stretches {
		sum += each.Skipped
	}
	if last := s.stretches[len(s.stretches)-1]; len(s.stretches) != mostStretches || sum != 10+2*more || last.Skipped != 2 {
		t.Errorf("%d stretches of %d in all, the last %+v", len(s.stretches), sum, last)
	}
}

// Two queued pieces of 1,000 bytes take 80 ns each. A start takes 30 ns more, beyond its round trip.
func TestAPaceTellsTheRateFromTheCostOfAStart(t *testing.T) {
	c := connection{trip: 1000 * units.Nanosecond}
	for _, p := range []struct{ posted, done units.Time }{{1, 1111}, {50, 1191}, {60, 1271}} {
		c.measure(p.done*units.Nanosecond, &piece{size: 1000, whole: 1000, posted: p.posted * units.Nanosecond})
	}
	if got := c.open.pace(); got != (pace{perByte: 80, perStart: 30_000}) {
		t.Errorf("got %+v", got)
	}
}

// The fabric stands still at 10 for a skip of 100, and then runs for 5 while the lab stands still.
func TestTheFabricsTimesBecomeTheLabs(t *testing.T) {
	var s shifts
	s.add(10, 60)
	s.add(10, 100)
	s.add(15, 95)
	for fabric, want := range map[units.Time]units.Time{9: 9, 10: 110, 13: 110, 15: 110, 20: 115} {
		if got := s.labTime(fabric); got != want {
			t.Errorf("%d became %d, want %d", fabric, got, want)
		}
	}
}
