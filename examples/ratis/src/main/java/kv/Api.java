package kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.RaftServer;

/**
 * The clients' API. Only the leader takes the first four.
 *
 * <pre>
 * GET  /get?key=K
 * POST /put?key=K&amp;value=V
 * POST /delete?key=K
 * POST /cas?key=K&amp;expect=OLD&amp;value=NEW
 * GET  /status   this node's role and term
 * GET  /dump     this node's own copy of the data
 * </pre>
 */
final class Api {
    // A client must be able to tell these two apart: only after the first is it safe to try again.
    private static final int NO_EFFECT = 503;
    private static final int UNKNOWN = 502;
    private static final int REQUEST_SECONDS = 5;

    private record Reply(int status, Object body) {}

    private final RaftServer.Division node;
    private final Store store;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    Api(RaftServer.Division node, Store store) {
        this.node = node;
        this.store = store;
    }

    void listen(InetSocketAddress address) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true"); // it writes headers and body apart
        HttpServer server = HttpServer.create(address, 0);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> {
            try (exchange) {
                Reply reply = answer(exchange);
                byte[] body = reply.body().toString().getBytes(UTF_8);
                exchange.sendResponseHeaders(reply.status(), body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    private Reply answer(HttpExchange exchange) {
        return switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath()) {
            case "GET /status" -> new Reply(200, status());
            case "GET /dump" -> new Reply(200, store.dump());
            case "GET /get" -> submit(exchange, RaftClientRequest.readRequestType());
            case "POST /put", "POST /delete", "POST /cas" -> submit(exchange, RaftClientRequest.writeRequestType());
            default -> new Reply(404, "no such request");
        };
    }

    private JsonObject status() {
        JsonObject status = new JsonObject();
        synchronized (node) { // the lock under which Ratis changes both
            status.addProperty("role", node.getInfo().getCurrentRole().name());
            status.addProperty("term", node.getInfo().getCurrentTerm());
        }
        return status;
    }

    private Reply submit(HttpExchange exchange, RaftClientRequest.Type type) {
        JsonObject command = new JsonObject();
        for (String parameter : Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&")) {
            String[] pair = parameter.split("=", 2);
            command.addProperty(pair[0], pair.length == 2 ? URLDecoder.decode(pair[1], UTF_8) : "");
        }
        command.addProperty("op", exchange.getRequestURI().getPath().substring(1));
        if (!command.has("key")) {
            return new Reply(400, "give a key");
        }
        if (!node.getInfo().isLeaderReady()) {
            return new Reply(NO_EFFECT, "not the leader");
        }
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setCallId(calls.incrementAndGet())
                .setServerId(node.getId())
                .setGroupId(node.getMemberId().getGroupId())
                .setMessage(Message.valueOf(command.toString()))
                .setType(type)
                .build();
        // From here on even "not the leader" leaves the outcome open: a leader that steps down says it of the
        // entries in its log too.
        try {
            RaftClientReply reply =
                    node.getRaftServer().submitClientRequestAsync(request).get(REQUEST_SECONDS, TimeUnit.SECONDS);
            return reply.isSuccess()
                    ? new Reply(200, reply.getMessage().getContent().toStringUtf8())
                    : new Reply(UNKNOWN, String.valueOf(reply.getException()));
        } catch (IOException | ExecutionException | InterruptedException | TimeoutException e) {
            return new Reply(UNKNOWN, e);
        }
    }
}
