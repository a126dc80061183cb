package campaign

import (
	"reflect"
	"testing"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/discover"
	"conan.example/conan/internal/live/inject"
	"conan.example/conan/internal/live/round"
)

func TestBusyPointDoesNotDrownARareOne(t *testing.T) {
	calm := &round.Result{}
	calm.Caused.Points = []uint64{1000, 0}
	weights := scaleWeights([]discover.Point{{Weight: 2}, {Weight: 5}}, []*round.Result{calm, calm})
	if got := fitness([]uint64{1500, 2}, weights); got != 1500*2.0/1000+2*5 {
		t.Errorf("fitness %v from weights %v", got, weights)
	}
}

func TestSurveyTellsCalmTrafficFromThatWhichFaultsCause(t *testing.T) {
	const followerSends, candidateSends = 0, 4
	calm, faulty := &round.Result{}, &round.Result{Fired: []inject.Fired{{}}}
	calm.Booted, faulty.Booted = true, true
	calm.Traffic.Messages[followerSends][0], faulty.Traffic.Messages[followerSends][0] = 100, 50
	faulty.Traffic.Messages[candidateSends][1] = 4
	var s survey
	s.observe(calm)
	s.observe(faulty)
	messages := []fault.MessageType{{Name: "Ack"}, {Name: "Vote"}}
	want := []fault.Traffic{
		{Site: fault.Site{When: fault.Before, Role: fault.Follower, Op: fault.Send}, Message: "Ack", Calm: true, Share: 1, PerRound: 75},
		{Site: fault.Site{When: fault.Before, Role: fault.Candidate, Op: fault.Send}, Message: "Vote", Share: 0.5, PerRound: 4},
	}
	if got := s.traffic(messages, true); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := s.traffic(messages, false); !reflect.DeepEqual(got, want[:1]) {
		t.Errorf("the paper's triggers: got %+v", got)
	}
}
