package traffic

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/program"
)

// Stretch is an operation on a step's critical path. Communication counts from when its last rank, on the host Cause, came to it.
type Stretch struct {
	// Kind is empty for compute.
	Name, Verb, Kind string
	Host, Cause      uint32
	// Stage is that of Host in the pipeline, or NoStage.
	Stage       int
	Step        int
	Size        units.Bytes
	From, Until units.Time
	// Messages is nil for compute. Like operations of the same ranks share it.
	Messages *Messages
}

// NoStage is the Stage of a rank whose program has no pipeline, or does not tell.
const NoStage = -1

// Messages is what the ranks of an operation send.
type Messages struct {
	Ranks int
	Loads []Load
}

// Load is the bytes that an operation sends from one host to another. Inside a server they take so many Rounds of its delay.
type Load struct {
	Src, Dst uint32
	Bytes    units.Bytes
	Rounds   int
}

// Path returns the critical path of the slowest step of one of a program's jobs.
func (f *Follower) Path(p *Program, number int) (path []Stretch) {
	type like struct {
		group int32
		op    program.Op
	}
	j, messages := f.jobs[p.jobs[number].Index], map[like]*Messages{}
	for _, s := range j.Path() {
		each := Stretch{
			Name: s.Op.Name, Verb: s.Op.Verb.String(), Host: j.Hosts[s.Rank], Cause: j.Hosts[s.Cause], Stage: NoStage,
			Step: int(s.Step), Size: s.Op.Size, From: s.From, Until: s.Until,
		}
		if p.Tokens > 0 && len(j.Graphs) > 1 { // training has a graph for each stage
			each.Stage = int(j.Ranks[s.Rank].Graph)
		}
		if s.Op.Verb != program.Compute {
			key := like{j.GroupOf(s.Rank, s.Op), *s.Op}
			key.op.Name, key.op.Number = "", 0
			if messages[key] == nil {
				messages[key] = j.messagesOf(key.group, s.Op)
			}
			each.Kind, each.Messages = s.Op.Kind.String(), messages[key]
		}
		path = append(path, each)
	}
	return path
}

func (j *followed) messagesOf(group int32, op *program.Op) *Messages {
	m := &Messages{Ranks: len(j.Groups[group])}
	for _, load := range j.Loads(group, *op) {
		m.Loads = append(m.Loads, Load(load))
	}
	return m
}

// IsOfProgram reports whether a rank of a Program posted a message. One of those that has no flow is a clear-to-send.
func IsOfProgram(m *device.Message) bool { return m.Notify && m.Tag&job.TagFlag != 0 }
