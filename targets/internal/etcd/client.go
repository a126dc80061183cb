package etcd

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A client is etcd's own, held to one node. It repeats reads by itself, which is harmless, and a
// write only when it had no connection to send it on.
type client struct {
	etcd *clientv3.Client
	// etcd's own maintenance client dials a new connection for each call.
	maintenance clientv3.Maintenance
	// seats has the peer address for an added member of each role. Nothing listens there, and etcd
	// refuses a second member with the same.
	seats    map[string]string
	login    *login
	election time.Duration
}

// The lease and watch clients repeat, resume and filter by themselves, so those calls go out bare, with these.
var bare = []grpc.CallOption{grpc.WaitForReady(true), grpc.MaxCallRecvMsgSize(math.MaxInt32)}

// A fixed window turns off gRPC's growing of it, so that a slow watcher soon holds up the node's sending.
const streamWindow = 64 << 10

func connect(node system.Node, cluster system.Cluster) (system.Client, error) {
	login := &login{}
	etcd, err := clientv3.New(clientv3.Config{
		Endpoints: []string{node.Client.String()},
		Logger:    zap.NewNop(),
		DialOptions: []grpc.DialOption{
			grpc.WithContextDialer(cluster.Dial),
			grpc.WithChainUnaryInterceptor(neverRepeatWrites, login.call), grpc.WithChainStreamInterceptor(login.stream),
			grpc.WithStaticStreamWindowSize(streamWindow),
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
	spare := cluster.Nodes[0].Spare
	seats := map[string]string{history.Learner: "http://" + spare[0].String(), history.Voter: "http://" + spare[1].String()}
	return &client{etcd, clientv3.NewMaintenanceFromMaintenanceClient(remote, etcd), seats, login, cluster.Timing.Election}, nil
}

// neverRepeatWrites hides from etcd's client that a node has timed a call out before the client did, as one with a
// fast clock does. The client would send any such call again, even a write that may yet take effect.
func neverRepeatWrites(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if code := status.Code(err); ctx.Err() == nil && (code == codes.DeadlineExceeded || code == codes.Canceled) {
		return status.Error(codes.Unavailable, status.Convert(err).Message())
	}
	return err
}

var operations = []history.Kind{
	history.Get, history.Put, history.Delete, history.CAS, history.Large,
	history.Txn, history.Range, history.Watch, history.Compact, history.Grant, history.Attach, history.Revoke,
	history.Defragment, history.Transfer, history.AddMember, history.RemoveMember, history.ListMembers,
	history.Renew, history.ListAlarms, history.Authorize,
}

func (c *client) Do(ctx context.Context, call history.Call) history.Reply {
	reply, err := c.call(ctx, call)
	if err == nil {
		reply.Outcome = history.OK
		return reply
	}
	// etcd promises nothing about a write that returned an error.
	reply = history.Reply{Outcome: history.Unknown, Error: err.Error(), Unexpected: !excused(err)}
	if slices.Contains(refusals[call.Kind], rpctypes.Error(err)) {
		reply.Outcome, reply.Unexpected, reply.Refusal = history.Failed, false, revisionRefusals[rpctypes.Error(err)]
	} else if call.Kind == history.Get || call.Kind == history.Range || call.Kind == history.ListMembers {
		reply.Outcome = history.Failed
	}
	return reply
}

// refusals are the answers to a call that lost a race with another client's.
var refusals = map[history.Kind][]error{
	history.Range:        {rpctypes.ErrCompacted, rpctypes.ErrFutureRev},
	history.Compact:      {rpctypes.ErrCompacted, rpctypes.ErrFutureRev},
	history.Txn:          {rpctypes.ErrCompacted, rpctypes.ErrFutureRev},
	history.RemoveMember: {rpctypes.ErrMemberNotFound},
	// A member's id is a hash of its address and the second. One that has been removed is "not found".
	history.AddMember: {rpctypes.ErrPeerURLExist, rpctypes.ErrMemberExist, rpctypes.ErrTooManyLearners, rpctypes.ErrMemberNotFound},
}

var revisionRefusals = map[error]history.Refusal{rpctypes.ErrCompacted: history.Compacted, rpctypes.ErrFutureRev: history.Future}

func (c *client) call(ctx context.Context, call history.Call) (reply history.Reply, err error) {
	switch call.Kind {
	case history.Get, history.Range:
		return c.read(ctx, call)
	case history.Put, history.Attach:
		return c.put(ctx, call)
	case history.Delete:
		return c.delete(ctx, call)
	case history.CAS, history.Txn:
		return c.transact(ctx, call)
	case history.Grant, history.Revoke:
		return c.lease(ctx, call)
	case history.Renew:
		return c.renew(ctx, call)
	case history.ListAlarms:
		_, err = c.maintenance.AlarmList(ctx)
	case history.Authorize:
		err = c.authorize(ctx, call.Key)
	case history.AddMember, history.RemoveMember, history.ListMembers:
		return c.membership(ctx, call)
	case history.Compact:
		_, err = c.etcd.Compact(ctx, call.At)
	case history.Defragment:
		_, err = c.maintenance.Defragment(ctx, "")
	default:
		err = fmt.Errorf("etcd has no operation %q", call.Kind)
	}
	return reply, err
}

// Errors that etcd or gRPC pass on without a telling code, and that a fault explains.
var excusedText = regexp.MustCompile(`context (deadline exceeded|canceled)|raft proposal dropped|raft: stopped|` +
	`etcdserver: (leader changed|too many requests|not capable|request cancelled)|RST_STREAM|transport|EOF|` +
	// A leader that has just been deposed says this to a renewal.
	`not a primary lessor|` +
	// A member that is being replaced is first removed, and then a learner.
	`rpc not supported for learner|member removed`)

func excused(err error) bool {
	code := status.Code(err)
	if fromEtcd, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = fromEtcd.Code()
	}
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled ||
		excusedText.MatchString(err.Error()) || staleLogin.MatchString(err.Error())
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
		replica.Data[string(kv.Key)] = fmt.Sprintf("%s (version %d, revision %d)", abridge(kv.Value), kv.Version, kv.ModRevision)
	}
	members, err := c.memberView(ctx)
	if err != nil {
		return replica, err
	}
	leases, err := c.leaseView(ctx)
	if err != nil {
		return replica, err
	}
	// The hash covers every revision that is kept, where Data has only the last.
	hash, err := c.maintenance.HashKV(ctx, "", 0)
	if err != nil {
		return replica, err
	}
	replica.Metadata = map[string]string{
		"members": members, "leases": leases, "hash of past revisions": fmt.Sprintf("%08x, compacted at %d", hash.Hash, hash.CompactRevision),
	}
	return replica, nil
}

func abridge(value []byte) string {
	const longest = 40
	if len(value) <= longest {
		return string(value)
	}
	return fmt.Sprintf("%s... with checksum %08x", value[:longest], crc32.ChecksumIEEE(value))
}

func (c *client) MoveLeader(ctx context.Context, to system.Client) error {
	target, err := to.(*client).maintenance.Status(ctx, "")
	if err == nil {
		_, err = c.maintenance.MoveLeader(ctx, target.Header.MemberId)
	}
	return err
}

func (c *client) Close() error { return c.etcd.Close() }
