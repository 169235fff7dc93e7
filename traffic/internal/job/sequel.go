package job

import (
	"fmt"
	"maps"
)

func (j *Job) hostsOf(c Connection) [2]uint32 {
	return [2]uint32{j.sender(c.From, c.To), j.Hosts[c.To]}
}

// With returns the numbering once jobs that were counted by themselves have been added to it.
func (n Numbering) With(jobs []*Job) (Numbering, error) {
	all := Numbering{}
	maps.Copy(all, n)
	for _, j := range jobs {
		for c := range j.Numbers {
			hosts := j.hostsOf(c)
			if all[hosts] == maxConnections {
				return nil, fmt.Errorf("two hosts would have more than %d connections", maxConnections)
			}
			all[hosts]++
		}
	}
	return all, nil
}

// After returns the job as it would have been counted after so many others, whose connections are those of earlier.
func (j *Job) After(others int32, earlier Numbering) *Job {
	later := *j
	later.Index, later.Numbers = j.Index+others, make(map[Connection]uint16, len(j.Numbers))
	for c, number := range j.Numbers {
		later.Numbers[c] = earlier[j.hostsOf(c)] + number
	}
	return &later
}

// WithRows returns the job with other IDs for its flows, which must stay together and in order.
func (j *Job) WithRows(id func(int32) int32) *Job {
	moved := *j
	moved.Rows = make(map[Class]Rows, len(j.Rows))
	for class, rows := range j.Rows {
		moved.Rows[class] = Rows{Flow: id(rows.Flow), ToProxy: id(rows.ToProxy)}
	}
	return &moved
}
