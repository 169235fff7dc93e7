package traffic

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/program"
)

// defaultFlowRows keeps a program's rows to a few megabytes. Several steps get fewer, so that they take hardly more memory than one.
func defaultFlowRows(steps int) int {
	if steps > 1 {
		return 2_000
	}
	return 20_000
}

// Program describes an entry whose ranks make their messages as they run: training, a trace, or a collective of library nccl.
// Its flows are only rows for the results. It is only read once made.
type Program struct {
	// Group is the index of the traffic entry.
	Group int
	// Hosts has each job's hosts, by rank.
	Hosts [][]uint32
	Steps int
	// It starts At a time, or After another entry. Joins, unless zero, counts its ranks as they end.
	At    units.Time
	After Wait
	Joins Trigger
	// Trains says that a step is one of training or of a trace, and not an iteration of a collective. Tokens is zero if it is not known.
	Trains bool
	Tokens int64
	// IdealStep is how long a step takes on a network that takes no time.
	IdealStep units.Time
	// LeastTime is a bound on all steps together: their compute, or the time that the busiest link of a host, or the entry's rate, needs.
	LeastTime units.Time
	// BytesByKind has the message bytes that all ranks of one job send in a step, by the names in Kinds.
	BytesByKind map[string]units.Bytes
	// Sketched says that it has too many messages for a flow each. See Flow.Repeats.
	Sketched bool
	// Cleared has the bytes of clear-to-send that reach each host in all.
	Cleared map[uint32]units.Bytes

	jobs []*job.Job
}

// Kinds returns the names of the kinds of communication.
func Kinds() []string {
	names := make([]string, program.Kinds)
	for kind := range program.Kinds {
		names[kind] = kind.String()
	}
	return names
}

// programMaker places the programs of a lab, and gives them rows.
type programMaker struct {
	*Traffic
	hostRates []units.Rate
	numbering job.Numbering
	jobs      int32
}

// placed is a program with the census of each job.
type placed struct {
	*Program
	censuses []*job.Census
}

func (m *programMaker) place(group int, w *Workload, s *source, random *rand.Rand) (placed, error) {
	from := s.program
	hosts, b := from.place(random), from.program(random)
	p := placed{Program: &Program{
		Group: group, Steps: from.steps, At: w.At, Trains: from.trains, Tokens: b.Tokens, IdealStep: b.idealStep,
		BytesByKind: map[string]units.Bytes{}, Cleared: map[uint32]units.Bytes{},
	}}
	rows := 0.0
	for ranks := len(b.Ranks); len(hosts) > 0; hosts = hosts[ranks:] {
		j := &job.Job{
			Program: b.Program, Index: m.jobs, Steps: from.steps, Hosts: hosts[:ranks], Library: from.library,
			Servers: m.Servers, PXN: w.usesPXN(s), Priority: uint8(*cmp.Or(w.Priority, new(frame.DataPriority))), Rate: w.Rate,
		}
		m.jobs++
		census, err := j.Count(m.numbering, MaxFlows)
		if err != nil {
			return p, err
		}
		p.Hosts, p.jobs, p.censuses = append(p.Hosts, j.Hosts), append(p.jobs, j), append(p.censuses, census)
		rows += float64(rowsInStep(j, census)) * float64(j.Steps)
		for host, bytes := range census.Cleared {
			p.Cleared[host] += bytes * units.Bytes(j.Steps)
		}
	}
	for kind, bytes := range p.censuses[0].Bytes {
		p.BytesByKind[program.Kind(kind).String()] = bytes
	}
	p.LeastTime = m.leastTime(p)
	p.Sketched = rows > float64(cmp.Or(w.FlowRows, defaultFlowRows(p.Steps)))
	m.Programs = append(m.Programs, p.Program)
	return p, nil
}

func (m *programMaker) leastTime(p placed) units.Time {
	type link struct {
		host         uint32
		inServer, up bool
	}
	var busiest units.Time
	busy := map[link]units.Time{}
	for i, j := range p.jobs {
		busiest = max(busiest, j.PacedTime(p.censuses[i]))
		for _, c := range p.censuses[i].Classes {
			dst := j.Hosts[c.To]
			inServer := m.Servers.Join(c.Sender, dst)
			for _, l := range [...]link{{c.Sender, inServer, true}, {dst, inServer, false}} {
				rate := max(1, m.hostRates[l.host])
				if inServer {
					rate = m.Servers.Rate
				}
				busy[l] = min(units.MaxTime, busy[l]+min(units.MaxTime, rate.TimeFor(c.Size*units.Bytes(c.Count))))
				busiest = max(busiest, busy[l])
			}
		}
	}
	step := max(p.IdealStep, busiest)
	if !p.Trains { // its compute comes before its messages
		step = p.IdealStep + busiest
	}
	return units.Time(min(float64(step)*float64(p.Steps), float64(units.Never/4)))
}

func rowsInStep(j *job.Job, census *job.Census) (rows int64) {
	for _, c := range census.Classes {
		rows += c.Count
		if c.Sender != j.Hosts[c.From] {
			rows += c.Count
		}
	}
	return rows
}

// addRows appends the flows of a program, and tells its jobs their IDs.
func (m *programMaker) addRows(p placed) error {
	for i, j := range p.jobs {
		census, steps := p.censuses[i], 1
		j.Rows = make(map[job.Class]job.Rows, len(census.Classes))
		if !p.Sketched {
			j.RowsPerStep, steps = int32(rowsInStep(j, census)), j.Steps
		}
		for step := range steps {
			like := Flow{Group: p.Group, Job: uint16(i), Iteration: uint32(step), Start: p.At, Priority: j.Priority, OfProgram: true}
			if err := m.addStep(j, census, like); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *programMaker) addStep(j *job.Job, census *job.Census, like Flow) error {
	for _, c := range census.Classes {
		f, copies := like, c.Count
		f.Size, f.Rounds = c.Size, uint16(c.Rounds)
		if j.RowsPerStep == 0 {
			if c.Count > math.MaxUint32/int64(j.Steps) {
				return fmt.Errorf("rank %d sends more than %d messages to rank %d; use fewer steps", c.From, math.MaxUint32, c.To)
			}
			f.Repeats, copies = uint32(c.Count)*uint32(j.Steps), 1
		}
		var rows job.Rows
		if f.Src = j.Hosts[c.From]; f.Src != c.Sender {
			f.Dst = c.Sender
			rows.ToProxy = m.addCopies(f, copies)
		}
		// Its connections last, as NCCL's do.
		f.Src, f.Dst, f.Connection, f.Rate = c.Sender, j.Hosts[c.To], 1, j.Rate
		rows.Flow = m.addCopies(f, copies)
		if like.Iteration == 0 {
			j.Rows[c.Class] = rows
		}
		if len(m.Flows) > MaxFlows {
			return fmt.Errorf("with it the lab needs more than the %d rows that it holds; use fewer ranks, or lower flow_rows", MaxFlows)
		}
	}
	return nil
}

func (m *programMaker) addCopies(f Flow, copies int64) (first int32) {
	first = int32(len(m.Flows))
	for range copies {
		m.Flows = append(m.Flows, f)
	}
	return first
}
