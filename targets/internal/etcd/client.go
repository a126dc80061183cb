package etcd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"conan.example/conan/campaign/history"
	"conan.example/conan/targets/system"
)

// A client is etcd's own, held to one node. It repeats reads by itself, which is harmless, and a
// write only when it had no connection to send it on.
type client struct {
	etcd *clientv3.Client
	// etcd's own maintenance client dials a new connection for each call.
	maintenance clientv3.Maintenance
}

func connect(node system.Node, cluster system.Cluster) (system.Client, error) {
	etcd, err := clientv3.New(clientv3.Config{
		Endpoints: []string{node.Client.String()},
		Logger:    zap.NewNop(),
		DialOptions: []grpc.DialOption{
			grpc.WithContextDialer(cluster.Dial),
			// The default back-off starts at a second, which is as long as a round.
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff:           backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1, MaxDelay: 20 * time.Millisecond},
				MinConnectTimeout: 20 * time.Second,
			}),
		},
	})
	if err != nil {
		return nil, err
	}
	remote := clientv3.RetryMaintenanceClient(etcd, etcd.ActiveConnection())
	return &client{etcd, clientv3.NewMaintenanceFromMaintenanceClient(remote, etcd)}, nil
}

func (c *client) Do(ctx context.Context, call history.Call) history.Reply {
	reply := history.Reply{Outcome: history.OK}
	var err error
	switch call.Kind {
	case history.Get:
		var response *clientv3.GetResponse
		if response, err = c.etcd.Get(ctx, call.Key); err == nil && len(response.Kvs) > 0 {
			reply.Read = string(response.Kvs[0].Value)
		}
	case history.Put:
		_, err = c.etcd.Put(ctx, call.Key, call.Value)
	case history.Delete:
		_, err = c.etcd.Delete(ctx, call.Key)
	case history.CAS:
		holds := clientv3.Compare(clientv3.Value(call.Key), "=", call.Expect)
		if call.Expect == "" {
			holds = clientv3.Compare(clientv3.CreateRevision(call.Key), "=", 0)
		}
		var response *clientv3.TxnResponse
		if response, err = c.etcd.Txn(ctx).If(holds).Then(clientv3.OpPut(call.Key, call.Value)).Commit(); err == nil {
			reply.Swapped = response.Succeeded
		}
	default:
		err = fmt.Errorf("etcd has no operation %q", call.Kind)
	}
	if err == nil {
		return reply
	}
	// etcd promises nothing about a write that returned an error.
	reply = history.Reply{Outcome: history.Unknown, Error: err.Error(), Unexpected: !excused(err)}
	if call.Kind == history.Get {
		reply.Outcome = history.Failed
	}
	return reply
}

// Errors that etcd or gRPC pass on without a telling code, and that a fault explains.
var excusedText = regexp.MustCompile(`context (deadline exceeded|canceled)|raft proposal dropped|raft: stopped|` +
	`etcdserver: (leader changed|too many requests|not capable)|RST_STREAM|transport|EOF`)

func excused(err error) bool {
	code := status.Code(err)
	if fromEtcd, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = fromEtcd.Code()
	}
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled || excusedText.MatchString(err.Error())
}

func (c *client) Status(ctx context.Context) (system.Status, error) {
	response, err := c.maintenance.Status(ctx, "")
	if err != nil {
		return system.Status{}, err
	}
	return system.Status{Leader: response.Leader == response.Header.MemberId, Term: response.RaftTerm}, nil
}

func (c *client) Replica(ctx context.Context) (system.Replica, error) {
	response, err := c.etcd.Get(ctx, "", clientv3.WithPrefix(), clientv3.WithSerializable())
	if err != nil {
		return system.Replica{}, err
	}
	replica := system.Replica{Position: uint64(response.Header.Revision), Data: map[string]string{}}
	for _, kv := range response.Kvs {
		replica.Data[string(kv.Key)] = fmt.Sprintf("%s (version %d, revision %d)", kv.Value, kv.Version, kv.ModRevision)
	}
	return replica, nil
}

func (c *client) MoveLeader(ctx context.Context, to system.Client) error {
	target, err := to.(*client).maintenance.Status(ctx, "")
	if err == nil {
		_, err = c.maintenance.MoveLeader(ctx, target.Header.MemberId)
	}
	return err
}

func (c *client) Close() error { return c.etcd.Close() }
