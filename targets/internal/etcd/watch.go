package etcd

import (
	"context"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A stream numbers its watches from 1, since 0 asks etcd to choose.
type stream struct {
	remote pb.Watch_WatchClient
	calls  []history.Call
}

// Watch makes all its watches before anything can ask for progress. etcd's answer to that is for the watches
// that it had then, and does not name them.
func (c *client) Watch(ctx context.Context, calls []history.Call) (system.Stream, error) {
	remote, err := pb.NewWatchClient(c.etcd.ActiveConnection()).Watch(ctx, bare...)
	for i := 0; i < len(calls) && err == nil; i++ {
		create := &pb.WatchCreateRequest{WatchId: int64(i + 1), Key: []byte(calls[i].Key), StartRevision: calls[i].At, ProgressNotify: true, PrevKv: calls[i].Previous}
		if calls[i].Key == "" {
			create.Key, create.RangeEnd = []byte{0}, []byte{0}
		}
		err = remote.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: create}})
	}
	return stream{remote, slices.Clone(calls)}, err
}

func (s stream) RequestProgress() error {
	return s.remote.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_ProgressRequest{ProgressRequest: &pb.WatchProgressRequest{}}})
}

func (s stream) Next() (watch int, notice history.Notice, err error) {
	response, err := s.remote.Recv()
	switch {
	case err != nil:
		return 0, notice, err
	case response.CompactRevision != 0:
		notice.Compacted = response.CompactRevision
	case response.Canceled:
		return 0, notice, fmt.Errorf("etcd cancelled a watch: %s", response.CancelReason)
	case response.Created:
		notice.Created = response.Header.Revision
	case len(response.Events) == 0:
		notice.Progress = response.Header.Revision
	}
	if id := response.WatchId; id == 0 || id > int64(len(s.calls)) || id < 0 && len(response.Events) > 0 {
		return 0, notice, fmt.Errorf("etcd answered for the watch %d, which was never asked for", id)
	}
	for _, event := range response.Events {
		notice.Events = append(notice.Events, versionOf(event.Kv))
		if s.calls[response.WatchId-1].Previous {
			notice.Before = append(notice.Before, history.Previous{
				Existed: event.Kv.CreateRevision != event.Kv.ModRevision, Value: string(event.PrevKv.GetValue()), Revision: event.PrevKv.GetModRevision(),
			})
		}
	}
	if response.WatchId < 0 {
		return system.EveryWatch, notice, nil
	}
	return int(response.WatchId) - 1, notice, nil
}
