package etcd

import (
	"context"
	"errors"
	"regexp"
	"sync/atomic"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

const rootName, rootPassword = "root", "conan"

// authorize turns authentication on, unless this client knows that it is, and then changes the store of roles.
func (c *client) authorize(ctx context.Context, role string) error {
	if c.login.token.Load() == nil {
		for _, step := range []func() error{
			func() error { _, err := c.etcd.UserAdd(ctx, rootName, rootPassword); return err },
			func() error { _, err := c.etcd.RoleAdd(ctx, rootName); return err },
			func() error { _, err := c.etcd.UserGrantRole(ctx, rootName, rootName); return err },
			func() error { _, err := c.etcd.AuthEnable(ctx); return err },
		} {
			if err := step(); err != nil && !errors.Is(err, rpctypes.ErrUserAlreadyExist) && !errors.Is(err, rpctypes.ErrRoleAlreadyExist) {
				return err
			}
		}
	}
	_, err := c.etcd.RoleAdd(ctx, role)
	return err
}

// A login authenticates once a node asks for that. etcd's own client could only do so from the start, and would wait for the node.
type login struct{ token atomic.Pointer[string] }

// staleLogin matches the refusals that a new token cures. A call that gets one has had no effect. Some
// services pass them on without a code, so they are known by their words.
var staleLogin = regexp.MustCompile(`user name is empty|invalid auth token|revision (of auth store|in header) is old`)

func (l *login) withToken(ctx context.Context) context.Context {
	if token := l.token.Load(); token != nil {
		return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, *token)
	}
	return ctx
}

func (l *login) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(l.withToken(ctx), method, request, reply, conn, options...)
	if err == nil || !staleLogin.MatchString(err.Error()) {
		return err
	}
	var granted pb.AuthenticateResponse
	if err := invoke(ctx, "/etcdserverpb.Auth/Authenticate", &pb.AuthenticateRequest{Name: rootName, Password: rootPassword}, &granted, conn, options...); err != nil {
		return err
	}
	l.token.Store(&granted.Token)
	return invoke(l.withToken(ctx), method, request, reply, conn, options...)
}

func (l *login) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return open(l.withToken(ctx), desc, conn, method, options...)
}
