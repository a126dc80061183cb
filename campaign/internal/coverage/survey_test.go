package coverage

import (
	"reflect"
	"testing"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/record"
)

func TestBusyPointDoesNotDrownARareOne(t *testing.T) {
	calm := &lab.Result{Round: &record.Round{}}
	calm.Caused.Points = []uint64{1000, 0}
	weights := ScaleWeights([]artifact.Point{{Weight: 2}, {Weight: 5}}, []*lab.Result{calm, calm})
	if got := Fitness([]uint64{1500, 2}, weights); got != 1500*2.0/1000+2*5 {
		t.Errorf("fitness %v from weights %v", got, weights)
	}
}

func TestSurveyTellsCalmTrafficFromThatWhichFaultsCause(t *testing.T) {
	const followerSends, candidateSends = 0, 4
	calm, faulty := &lab.Result{Round: &record.Round{}}, &lab.Result{Round: &record.Round{Fired: []record.Fired{{}}}}
	calm.Booted, faulty.Booted = true, true
	calm.Traffic.Messages[followerSends][0], faulty.Traffic.Messages[followerSends][0] = 100, 50
	faulty.Traffic.Messages[candidateSends][1] = 4
	var s Survey
	s.Observe(calm)
	s.Observe(faulty)
	messages := []fault.MessageType{{Name: "Ack"}, {Name: "Vote"}}
	want := []fault.Traffic{
		{Site: fault.Site{When: fault.Before, Role: fault.Follower, Op: fault.Send}, Message: "Ack", Calm: true, Share: 1, PerRound: 75},
		{Site: fault.Site{When: fault.Before, Role: fault.Candidate, Op: fault.Send}, Message: "Vote", Share: 0.5, PerRound: 4},
	}
	if got := s.Traffic(messages, true); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := s.Traffic(messages, false); !reflect.DeepEqual(got, want[:1]) {
		t.Errorf("the paper's triggers: got %+v", got)
	}
}
