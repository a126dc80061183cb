package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A session makes calls through one server.
type session struct {
	js      jetstream.JetStream
	monitor string
	kv      atomic.Pointer[jetstream.KeyValue]
}

var errConflict = errors.New("the key has changed")

func (s *session) answer(ctx context.Context, r request) reply {
	answer, stream := reply{ID: r.ID, Outcome: "ok"}, bucketStream
	var err error
	switch r.Kind {
	case "append":
		stream, err = logStream, s.append(ctx, r.Value)
	case "records":
		answer.Rows, err = s.records(ctx)
	case "replica":
		answer.Data, err = s.replica(ctx)
	case "chore":
		err = s.stepDown(ctx)
	default:
		err = s.onKey(ctx, r, &answer)
	}
	switch {
	case errors.Is(err, errConflict):
		answer.Outcome = "conflict"
	case err != nil:
		answer.Outcome, answer.Error = "unknown", s.explain(ctx, stream, err)
	}
	return answer
}

// explain asks why nobody listens for a stream's messages. It may only be without a leader.
func (s *session) explain(ctx context.Context, stream string, err error) string {
	if errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrBucketNotFound) {
		if _, err := s.js.Stream(ctx, stream); errors.Is(err, jetstream.ErrStreamNotFound) {
			return fmt.Sprintf("the stream is gone: asked for %s, the cluster says: %v", stream, err)
		}
	}
	return err.Error()
}

// append gives each record an id, which is how NATS promises to store it only once. Conan's probes repeat one value, and get none.
func (s *session) append(ctx context.Context, value string) error {
	id, _, _ := strings.Cut(value, "_")
	if id == "probe" {
		id = ""
	}
	_, err := s.js.Publish(ctx, logStream, []byte(value), jetstream.WithMsgID(id), jetstream.WithRetryAttempts(0))
	return err
}

func (s *session) onKey(ctx context.Context, r request, answer *reply) error {
	if s.kv.Load() == nil {
		kv, err := s.js.KeyValue(ctx, bucket)
		if err != nil {
			return err
		}
		s.kv.Store(&kv)
	}
	kv := *s.kv.Load()
	switch r.Kind {
	case "put":
		_, err := kv.PutString(ctx, r.Key, r.Value)
		return err
	case "delete":
		return kv.Delete(ctx, r.Key)
	case "cas":
		answer.Swapped = true
		return swap(ctx, kv, r)
	}
	entry, err := kv.Get(ctx, r.Key)
	if err == nil {
		answer.Read = string(entry.Value())
	} else if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil
	}
	return err
}

// swap writes on the condition that the key is still at the revision which held the expected value. That read may
// be stale, so a swap that does not happen says nothing of what the key holds.
func swap(ctx context.Context, kv jetstream.KeyValue, r request) error {
	entry, err := kv.Get(ctx, r.Key)
	switch {
	case r.Expect == "":
		_, err = kv.Create(ctx, r.Key, []byte(r.Value))
	case errors.Is(err, jetstream.ErrKeyNotFound) || err == nil && string(entry.Value()) != r.Expect:
		return errConflict
	case err == nil:
		_, err = kv.Update(ctx, r.Key, []byte(r.Value), entry.Revision())
	}
	if errors.Is(err, jetstream.ErrKeyExists) {
		return errConflict
	}
	return err
}

// stepDown asks the leader of one of the streams to hand over, as an operator does before maintenance.
func (s *session) stepDown(ctx context.Context) error {
	stream := []string{bucketStream, logStream}[rand.IntN(2)]
	_, err := s.js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.LEADER.STEPDOWN."+stream, nil)
	return err
}

type message struct {
	Sequence      uint64
	Subject, Data string
}

// ownCopy reads a stream as this server holds it, through the page that the hook rule adds.
func (s *session) ownCopy(ctx context.Context, stream string) (messages []message, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.monitor+"/?stream="+stream, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusNotFound:
		return nil, fmt.Errorf("the stream is gone from this server: asked for %s, it says: %s", stream, strings.TrimSpace(string(body)))
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("reading %s: %s", stream, body)
	}
	err = json.Unmarshal(body, &messages)
	return messages, err
}

func (s *session) records(ctx context.Context) ([]string, error) {
	messages, err := s.ownCopy(ctx, logStream)
	records := []string{}
	for _, m := range messages {
		records = append(records, m.Data)
	}
	return records, err
}

// replica has each message of both streams under its place, since replicas must agree on that too.
func (s *session) replica(ctx context.Context) (map[string]string, error) {
	data := map[string]string{}
	for _, stream := range []string{bucketStream, logStream} {
		messages, err := s.ownCopy(ctx, stream)
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			data[fmt.Sprintf("%s #%d", m.Subject, m.Sequence)] = strings.TrimRight(m.Data, "_")
		}
	}
	return data, nil
}
