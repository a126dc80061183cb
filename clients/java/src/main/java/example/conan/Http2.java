package example.conan;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URISyntaxException;
import java.net.UnixDomainSocketAddress;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.Message;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.command.RequestExecutionCommand;
import org.apache.hc.core5.http.nio.entity.BasicAsyncEntityConsumer;
import org.apache.hc.core5.http.nio.entity.BasicAsyncEntityProducer;
import org.apache.hc.core5.http.nio.support.BasicClientExchangeHandler;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.nio.support.BasicResponseConsumer;
import org.apache.hc.core5.http.protocol.DefaultHttpProcessor;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http2.impl.nio.bootstrap.H2MultiplexingRequester;
import org.apache.hc.core5.http2.impl.nio.bootstrap.H2MultiplexingRequesterBootstrap;
import org.apache.hc.core5.http2.protocol.H2RequestContent;
import org.apache.hc.core5.net.Host;
import org.apache.hc.core5.reactor.Command;
import org.apache.hc.core5.reactor.IOReactorConfig;
import org.apache.hc.core5.reactor.IOSession;
import org.apache.hc.core5.util.Timeout;

/**
 * One unencrypted HTTP/2 connection. A daemon thread of HttpCore's does all the I/O, so an interrupt of a caller cannot
 * close the socket. Failures are unchecked exceptions.
 */
final class Http2 {
    /** Long enough for a node to be paused in the middle of a call. */
    private static final int CALL_SECONDS = 60;

    private static final HttpHost CONAN = new HttpHost("http", "conan", 80);
    private static final ContentType GRPC = ContentType.create("application/grpc");

    private final IOSession session;

    Http2(String address) {
        SocketAddress socket = resolve(address);
        H2MultiplexingRequester requester = H2MultiplexingRequesterBootstrap.bootstrap()
                .setIOReactorConfig(IOReactorConfig.custom().setIoThreadCount(1).build())
                // The default asks for "100 Continue", which a gRPC server never sends.
                .setHttpProcessor(new DefaultHttpProcessor(H2RequestContent.INSTANCE))
                // The default loads the JDK's TLS, which is slow and never used.
                .setTlsStrategy((session, host, local, remote, attachment, timeout) -> false)
                .create();
        requester.start();
        // The requester's own pool dials TCP only.
        Outcome<IOSession> connected = new Outcome<>();
        requester.connect(CONAN, socket, null, Timeout.ofSeconds(CALL_SECONDS), null, connected);
        session = connected.await();
    }

    private static SocketAddress resolve(String address) {
        if (address.startsWith("unix:")) {
            return UnixDomainSocketAddress.of(address.substring("unix:".length()));
        }
        try {
            Host host = Host.create(address);
            return new InetSocketAddress(host.getHostName(), host.getPort());
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Returns the reply's body, or null if it has none. */
    byte[] post(String path, byte[] body) {
        Outcome<Message<HttpResponse, byte[]>> replied = new Outcome<>();
        var request = new BasicHttpRequest("POST", CONAN, path);
        request.addHeader("te", "trailers");
        var exchange = new BasicClientExchangeHandler<>(
                new BasicRequestProducer(request, new BasicAsyncEntityProducer(body, GRPC)),
                new BasicResponseConsumer<>(new BasicAsyncEntityConsumer()),
                replied);
        session.enqueue(new RequestExecutionCommand(exchange, HttpCoreContext.create()), Command.Priority.NORMAL);
        if (!session.isOpen()) {
            replied.cancelled();
        }
        return replied.await().getBody();
    }

    private static final class Outcome<T> implements FutureCallback<T> {
        private final CompletableFuture<T> future = new CompletableFuture<>();

        @Override
        public void completed(T result) {
            future.complete(result);
        }

        @Override
        public void failed(Exception cause) {
            future.completeExceptionally(cause);
        }

        @Override
        public void cancelled() {
            failed(new CancellationException());
        }

        /** Unlike get, join waits through an interrupt and keeps the status. */
        T await() {
            return future.orTimeout(CALL_SECONDS, TimeUnit.SECONDS).join();
        }
    }
}
