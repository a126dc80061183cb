package inject

import (
	"net"

	"google.golang.org/grpc"

	"conan.example/conan/internal/protocol"
)

type service struct {
	protocol.UnsafeConanServer
	*Injector
}

// Serve answers Conan Clients on the listener. No call is running once stop has returned.
func (in *Injector) Serve(listener net.Listener) (stop func()) {
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	protocol.RegisterConanServer(server, service{Injector: in})
	go func() { _ = server.Serve(listener) }()
	return server.Stop
}
