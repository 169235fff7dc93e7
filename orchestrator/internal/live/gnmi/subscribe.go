package gnmi

import (
	"errors"
	"io"
	"slices"
	"time"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// Intervals are in wall time.
const (
	shortestInterval = 100 * time.Millisecond
	usualInterval    = time.Second
	longestInterval  = 24 * time.Hour
)

// session is one Subscribe call.
type session struct {
	*server
	stream        pb.GNMI_SubscribeServer
	target        string
	subscriptions []*subscription
}

type subscription struct {
	pattern             pattern
	interval, heartbeat time.Duration
	onlyChanges         bool

	due, sentWhole time.Time
	last           []*pb.Update
}

func (s *server) Subscribe(stream pb.GNMI_SubscribeServer) error {
	request, err := stream.Recv()
	if err != nil {
		return err
	}
	list := request.GetSubscribe()
	if list == nil {
		return status.Error(codes.InvalidArgument, "the first message must be a subscription list")
	}
	c := &session{server: s, stream: stream, target: list.GetPrefix().GetTarget()}
	if c.subscriptions, err = subscriptionsOf(list); err != nil {
		return err
	}
	if err := c.synchronise(list.GetUpdatesOnly()); err != nil {
		return err
	}
	switch list.GetMode() {
	case pb.SubscriptionList_POLL:
		return c.answerPolls(list.GetUpdatesOnly())
	case pb.SubscriptionList_STREAM:
		return c.streamSamples()
	}
	return nil
}

func subscriptionsOf(list *pb.SubscriptionList) ([]*subscription, error) {
	var paths []*pb.Path
	for _, wish := range list.GetSubscription() {
		paths = append(paths, wish.GetPath())
	}
	patterns, err := patternsOf(list.GetPrefix(), paths, list.GetEncoding())
	if err != nil {
		return nil, err
	}
	var subscriptions []*subscription
	for i, wish := range list.GetSubscription() {
		s := &subscription{pattern: patterns[i]}
		if list.GetMode() == pb.SubscriptionList_STREAM {
			if err := s.schedule(wish); err != nil {
				return nil, err
			}
		}
		subscriptions = append(subscriptions, s)
	}
	return subscriptions, nil
}

func (s *subscription) schedule(wish *pb.Subscription) error {
	s.onlyChanges, s.heartbeat = wish.GetSuppressRedundant(), time.Duration(min(wish.GetHeartbeatInterval(), uint64(longestInterval)))
	switch interval := wish.GetSampleInterval(); {
	case wish.GetMode() == pb.SubscriptionMode_ON_CHANGE:
		return status.Error(codes.InvalidArgument, "counters are not streamed ON_CHANGE; use SAMPLE with suppress_redundant")
	case interval == 0 && wish.GetMode() == pb.SubscriptionMode_SAMPLE:
		s.interval = shortestInterval
	case interval == 0:
		s.interval = usualInterval
	case interval < uint64(shortestInterval) || interval > uint64(longestInterval):
		return status.Errorf(codes.InvalidArgument, "the sample interval is %d ns; give from %v to %v", interval, shortestInterval, longestInterval)
	default:
		s.interval = time.Duration(interval)
	}
	return nil
}

// synchronise samples every subscription, and says so.
func (c *session) synchronise(silently bool) error {
	if err := c.sample(c.subscriptions, silently); err != nil {
		return err
	}
	return c.stream.Send(&pb.SubscribeResponse{Response: &pb.SubscribeResponse_SyncResponse{SyncResponse: true}})
}

func (c *session) answerPolls(silently bool) error {
	for {
		switch request, err := c.stream.Recv(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case request.GetPoll() == nil:
			return status.Error(codes.InvalidArgument, "only polls may follow a subscription; make another call for other paths")
		}
		if err := c.synchronise(silently); err != nil {
			return err
		}
	}
}

func (c *session) streamSamples() error {
	for {
		first := slices.MinFunc(c.subscriptions, func(a, b *subscription) int { return a.due.Compare(b.due) })
		select {
		case <-c.stream.Context().Done():
			return status.FromContextError(c.stream.Context().Err()).Err()
		case <-time.After(time.Until(first.due)):
		}
		now := time.Now()
		due := slices.DeleteFunc(slices.Clone(c.subscriptions), func(s *subscription) bool { return s.due.After(now) })
		if err := c.sample(due, false); err != nil {
			return err
		}
	}
}

// sample serves these subscriptions from one reading.
func (c *session) sample(subscriptions []*subscription, silently bool) error {
	now := time.Now()
	leaves, err := c.read(c.stream.Context(), c.target)
	if err != nil {
		return err
	}
	for _, s := range subscriptions {
		// An absent path sends nothing, and does not end the call (specification, 3.5.1.3).
		updates := s.news(now, s.pattern.pick(leaves))
		if silently || len(updates) == 0 {
			continue
		}
		if err := c.stream.Send(&pb.SubscribeResponse{Response: &pb.SubscribeResponse_Update{Update: notification(c.target, updates)}}); err != nil {
			return err
		}
	}
	return nil
}

// news notes a sample, and returns what of it is to be sent.
func (s *subscription) news(now time.Time, sample []*pb.Update) []*pb.Update {
	// Samples keep their rhythm, but those missed are not made up for.
	if s.due = s.due.Add(s.interval); !s.due.After(now) {
		s.due = now.Add(s.interval)
	}
	last := s.last
	s.last = sample
	if !s.onlyChanges || len(last) != len(sample) || s.heartbeat > 0 && now.Sub(s.sentWhole) >= s.heartbeat {
		s.sentWhole = now
		return sample
	}
	var changed []*pb.Update
	for i, update := range sample {
		if !proto.Equal(update.GetVal(), last[i].GetVal()) {
			changed = append(changed, update)
		}
	}
	return changed
}
