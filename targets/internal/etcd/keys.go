package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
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
	options := []clientv3.OpOption{clientv3.WithRev(call.At)}
	if call.Local {
		options = append(options, clientv3.WithSerializable())
	}
	if call.Form != "" {
		return c.readInTransaction(ctx, call, options)
	}
	if call.Kind == history.Range {
		options = append(options, clientv3.WithPrefix())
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

// readInTransaction reads the keys in two ranges, which must be of one revision.
func (c *client) readInTransaction(ctx context.Context, call history.Call, options []clientv3.OpOption) (history.Reply, error) {
	const first, middle, last = "\x00", "k2", "\xff"
	from := func(key, end string) clientv3.Op {
		return clientv3.OpGet(key, append([]clientv3.OpOption{clientv3.WithRange(end)}, options...)...)
	}
	revision, _, answers, err := c.commit(ctx, call.Form, nil, []clientv3.Op{from(first, middle), from(middle, last)}, nil)
	detail := &history.Detail{Revision: revision}
	for _, answer := range answers {
		for _, kv := range answer.GetResponseRange().GetKvs() {
			detail.Found = append(detail.Found, versionOf(kv))
		}
	}
	return history.Reply{Detail: detail}, err
}

// commit runs a transaction, by itself or as the only operation of another, and checks that each of its operations is answered.
func (c *client) commit(ctx context.Context, form history.Form, when []clientv3.Cmp, then, otherwise []clientv3.Op) (revision int64, held bool, answers []*pb.ResponseOp, err error) {
	txn := c.etcd.Txn(ctx).If(when...).Then(then...).Else(otherwise...)
	if form == history.Nested {
		txn = c.etcd.Txn(ctx).Then(clientv3.OpTxn(when, then, otherwise))
	}
	response, err := txn.Commit()
	if err != nil {
		return 0, false, nil, err
	}
	held, answers = response.Succeeded, response.Responses
	if form == history.Nested && len(answers) == 1 {
		held, answers = answers[0].GetResponseTxn().GetSucceeded(), answers[0].GetResponseTxn().GetResponses()
	}
	asked := len(otherwise)
	if held {
		asked = len(then)
	}
	if len(answers) != asked {
		return 0, false, nil, fmt.Errorf("a transaction of %d operations was answered with %d results", asked, len(answers))
	}
	return response.Header.Revision, held, answers, nil
}

func previous(call history.Call) []clientv3.OpOption {
	if call.Previous {
		return []clientv3.OpOption{clientv3.WithPrevKV()}
	}
	return nil
}

func (c *client) put(ctx context.Context, call history.Call) (history.Reply, error) {
	response, err := c.etcd.Put(ctx, call.Key, call.Value, append(previous(call), clientv3.WithLease(clientv3.LeaseID(call.ID)))...)
	if call.Kind == history.Attach && errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return history.Reply{}, nil
	} else if err != nil {
		return history.Reply{}, err
	}
	detail := wrote(call, response.Header.Revision)
	if call.Previous {
		detail.Found = []history.Version{{Key: call.Key, Value: string(response.PrevKv.GetValue()), Revision: response.PrevKv.GetModRevision()}}
	}
	return history.Reply{Swapped: call.Kind == history.Attach, Detail: detail}, nil
}

func (c *client) delete(ctx context.Context, call history.Call) (history.Reply, error) {
	response, err := c.etcd.Delete(ctx, call.Key, previous(call)...)
	if err != nil {
		return history.Reply{}, err
	}
	if response.Deleted == 0 {
		return history.Reply{Detail: &history.Detail{Revision: response.Header.Revision, Found: []history.Version{{Key: call.Key}}}}, nil
	}
	detail := wrote(call, response.Header.Revision)
	if call.Previous {
		detail.Found = []history.Version{found(call.Key, response.PrevKvs)}
	}
	return history.Reply{Detail: detail}, nil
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
	if call.Past != 0 {
		reads = append(reads, clientv3.OpGet(call.Key, clientv3.WithRev(call.Past)))
	}
	for _, key := range read {
		reads = append(reads, clientv3.OpGet(key))
	}
	for _, key := range changes.Delete {
		writes = append(writes, clientv3.OpDelete(key))
	}
	for _, key := range changes.Put {
		writes = append(writes, clientv3.OpPut(key, call.Value))
	}
	revision, held, answers, err := c.commit(ctx, call.Form, []clientv3.Cmp{holds}, slices.Concat(reads, writes), reads)
	if err != nil {
		return history.Reply{}, err
	}
	detail := &history.Detail{Revision: revision}
	if call.Past != 0 {
		detail.Past, answers = []history.Version{found(call.Key, answers[0].GetResponseRange().GetKvs())}, answers[1:]
	}
	for i, answer := range answers {
		switch write := i - len(read); {
		case write < 0:
			detail.Found = append(detail.Found, found(read[i], answer.GetResponseRange().GetKvs()))
		case write >= len(changes.Delete):
			detail.Wrote = append(detail.Wrote, history.Version{Key: changes.Put[write-len(changes.Delete)], Value: call.Value, Revision: detail.Revision})
		case answer.GetResponseDeleteRange().GetDeleted() > 0:
			detail.Wrote = append(detail.Wrote, history.Version{Key: changes.Delete[write], Revision: detail.Revision})
		}
	}
	return history.Reply{Swapped: held, Detail: detail}, nil
}
