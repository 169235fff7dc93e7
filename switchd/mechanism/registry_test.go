package mechanism_test

import (
	"fmt"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
)

func refusal(d mechanism.Description) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	mechanism.Register(d)
	return ""
}

func init() {
	mechanism.Register(mechanism.Description{Axis: mechanism.Marking, Name: "taken", Summary: "is first", Traits: mechanism.MarksECN})
	mechanism.Register(mechanism.Description{Axis: mechanism.LinkRecovery, Name: "taken", Summary: "is below", Traits: mechanism.Reorders})
}

func TestADescriptionThatCannotWorkIsRefusedWithTheRemedy(t *testing.T) {
	marker := func(*mechanism.Chassis) mechanism.Marker { return nil }
	for remedy, d := range map[string]mechanism.Description{
		"set Axis to one of":     {Axis: "routing", Name: "mine", Summary: "s"},
		"lower-case letter":      {Axis: mechanism.Marking, Name: "Mine", Summary: "s"},
		"digits and hyphens":     {Axis: mechanism.Marking, Name: "my mark", Summary: "s"},
		"a Name starts":          {Axis: mechanism.Marking, Summary: "s"},
		"choose another Name":    {Axis: mechanism.Marking, Name: "taken", Summary: "s"},
		"no Summary":             {Axis: mechanism.Marking, Name: "mine"},
		"no Recovery":            {Axis: mechanism.LossRecovery, Name: "mine", Summary: "s"},
		"or set Axis to marking": {Axis: mechanism.LoadBalancing, Name: "mine", Summary: "s", Marker: marker},
		"set both NewSender":     {Axis: mechanism.LossRecovery, Name: "mine", Summary: "s", Recovery: &mechanism.Recovery{}},
		"set New":                {Axis: mechanism.LinkFlowControl, Name: "mine", Summary: "s", FlowControl: &mechanism.LinkControl{}},
		"frame.NewKind returns":  {Axis: mechanism.Marking, Name: "mine", Summary: "s", Frames: []frame.Kind{99}},
	} {
		if got := refusal(d); !strings.Contains(got, remedy) {
			t.Errorf("want %q, got %q", remedy, got)
		}
	}
}

func TestASchemeHasItsMechanismsFromTheWireUpAndAllTheirTraits(t *testing.T) {
	s := mechanism.Resolve(&device.Settings{Marking: "taken", LinkRecovery: "taken", LoadBalancing: "unregistered"})
	if s.Mechanisms[0].Summary != "is below" || s.On(mechanism.Marking).Summary != "is first" || s.On(mechanism.LoadBalancing).Name != "" {
		t.Errorf("got %+v", s.Mechanisms)
	}
	if !s.Has(mechanism.MarksECN) || !s.Has(mechanism.Reorders) || s.Has(mechanism.Grants) {
		t.Errorf("traits %b", s.Traits)
	}
}
