package control

import (
	"errors"

	"gselab/switchd/units"
)

// CoupledApplication also deals with other hosts outside the fabric, through the orchestrator.
// The types of what it posts and of its notices are registered with encoding/gob.
type CoupledApplication interface {
	// TakePosted returns what it has posted since the last call, or nil.
	TakePosted() any
	// TakeNotice is called before the time that the notice is for.
	TakeNotice(notice any) error
}

// Alone runs a coupled host between steps; see lockstep.Stepper.RunAlone.
type Alone struct {
	Before units.Time
	// Report asks for Reply.Report.
	Report bool
}

func (s *Server) couple(wanted bool) error {
	s.coupled = nil
	if !wanted {
		return nil
	}
	app, able := s.app.(CoupledApplication)
	if !able {
		return errors.New("the node has no application that can be coupled to other hosts")
	}
	s.coupled = app
	s.stepper.Couple()
	return nil
}

func (s *Server) giveNotices(notices []any) error {
	for _, notice := range notices {
		if s.coupled == nil {
			return errors.New("a notice came for a node that is not coupled")
		}
		if err := s.coupled.TakeNotice(notice); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) runAlone(alone *Alone, reply *Reply) (err error) {
	if reply.Sent, err = s.stepper.RunAlone(alone.Before); err == nil && alone.Report {
		reply.Report, err = s.app.Report()
	}
	return err
}

// tellOfPosts completes every reply of a coupled host, as a load or a change too may have it post or set its timer.
func (s *Server) tellOfPosts(reply *Reply) {
	if s.coupled != nil {
		reply.Next, reply.Posted = s.stepper.Node().Next(), s.coupled.TakePosted()
	}
}
