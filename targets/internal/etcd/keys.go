package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"conan.example/conan/internal/history"
)

func versionOf(kv *mvccpb.KeyValue) history.Version {
	return history.Version{Key: string(kv.Key), Value: string(kv.Value), Revision: kv.ModRevision}
}

// found returns what a read of one key gave.
func found(key string, kvs []*mvccpb.KeyValue) history.Version {
	if len(kvs) == 0 {
		return history.Version{Key: key}
	}
	return versionOf(kvs[0])
}

// wrote returns the detail of a call that made a revision.
func wrote(call history.Call, revision int64) *history.Detail {
	return &history.Detail{Revision: revision, Wrote: []history.Version{{Key: call.Key, Value: call.Value, Revision: revision}}}
}

func (c *client) read(ctx context.Context, call history.Call) (history.Reply, error) {
	var options []clientv3.OpOption
	if call.Kind == history.Range {
		options = append(options, clientv3.WithPrefix(), clientv3.WithRev(call.At))
	}
	response, err := c.etcd.Get(ctx, call.Key, options...)
	if err != nil {
		return history.Reply{}, err
	}
	detail := &history.Detail{Revision: response.Header.Revision}
	if call.Kind == history.Get {
		detail.Found = []history.Version{found(call.Key, response.Kvs)}
		return history.Reply{Read: detail.Found[0].Value, Detail: detail}, nil
	}
	for _, kv := range response.Kvs {
		detail.Found = append(detail.Found, versionOf(kv))
	}
	return history.Reply{Detail: detail}, nil
}

func (c *client) put(ctx context.Context, call history.Call) (history.Reply, error) {
	response, err := c.etcd.Put(ctx, call.Key, call.Value, clientv3.WithLease(clientv3.LeaseID(call.ID)))
	if call.Kind == history.Attach && errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return history.Reply{}, nil
	} else if err != nil {
		return history.Reply{}, err
	}
	return history.Reply{Swapped: call.Kind == history.Attach, Detail: wrote(call, response.Header.Revision)}, nil
}

func (c *client) delete(ctx context.Context, call history.Call) (history.Reply, error) {
	response, err := c.etcd.Delete(ctx, call.Key)
	if err != nil {
		return history.Reply{}, err
	}
	if response.Deleted == 0 {
		return history.Reply{Detail: &history.Detail{Revision: response.Header.Revision, Found: []history.Version{{Key: call.Key}}}}, nil
	}
	return history.Reply{Detail: wrote(call, response.Header.Revision)}, nil
}

func (c *client) transact(ctx context.Context, call history.Call) (history.Reply, error) {
	holds := clientv3.Compare(clientv3.Value(call.Key), "=", call.Expect)
	if call.Expect == "" {
		holds = clientv3.Compare(clientv3.CreateRevision(call.Key), "=", 0)
	}
	changes := history.Changes{Put: []string{call.Key}}
	var read []string
	if call.Kind == history.Txn {
		changes = *call.Changes
		read = slices.Compact(slices.Sorted(slices.Values(slices.Concat([]string{call.Key}, changes.Put, changes.Delete))))
	}
	var reads, writes []clientv3.Op
	for _, key := range read {
		reads = append(reads, clientv3.OpGet(key))
	}
	for _, key := range changes.Delete {
		writes = append(writes, clientv3.OpDelete(key))
	}
	for _, key := range changes.Put {
		writes = append(writes, clientv3.OpPut(key, call.Value))
	}
	response, err := c.etcd.Txn(ctx).If(holds).Then(slices.Concat(reads, writes)...).Else(reads...).Commit()
	if err != nil {
		return history.Reply{}, err
	}
	asked := len(reads)
	if response.Succeeded {
		asked += len(writes)
	}
	if len(response.Responses) != asked {
		return history.Reply{}, fmt.Errorf("a transaction of %d operations was answered with %d results", asked, len(response.Responses))
	}

	detail := &history.Detail{Revision: response.Header.Revision}
	for i, answer := range response.Responses {
		switch write := i - len(read); {
		case write < 0:
			detail.Found = append(detail.Found, found(read[i], answer.GetResponseRange().GetKvs()))
		case write >= len(changes.Delete):
			detail.Wrote = append(detail.Wrote, history.Version{Key: changes.Put[write-len(changes.Delete)], Value: call.Value, Revision: detail.Revision})
		case answer.GetResponseDeleteRange().GetDeleted() > 0:
			detail.Wrote = append(detail.Wrote, history.Version{Key: changes.Delete[write], Revision: detail.Revision})
		}
	}
	return history.Reply{Swapped: response.Succeeded, Detail: detail}, nil
}
