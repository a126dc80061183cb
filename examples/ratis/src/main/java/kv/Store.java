package kv;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;

/** The state machine: a map of strings, changed by commands that are JSON objects. A missing key holds "". */
final class Store extends BaseStateMachine {
    private static final JsonPrimitive NOTHING = new JsonPrimitive("");

    private final SimpleStateMachineStorage snapshots = new SimpleStateMachineStorage();
    private JsonObject data = new JsonObject();

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        snapshots.init(storage);
        reinitialize();
    }

    /** Ratis pauses the state machine while it installs a snapshot, and then reinitializes it. */
    @Override
    public synchronized void pause() {
        getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING);
        getLifeCycle().compareAndTransition(LifeCycle.State.PAUSING, LifeCycle.State.PAUSED);
    }

    @Override
    public synchronized void reinitialize() throws IOException {
        getLifeCycle().startAndTransition(() -> {
            SingleFileSnapshotInfo snapshot = snapshots.loadLatestSnapshot();
            if (snapshot != null) {
                data = JsonParser.parseString(Files.readString(snapshot.getFile().getPath())).getAsJsonObject();
                setLastAppliedTermIndex(snapshot.getTermIndex());
            }
        }, IOException.class);
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return snapshots;
    }

    @Override
    public synchronized long takeSnapshot() throws IOException {
        TermIndex last = getLastAppliedTermIndex();
        File file = snapshots.getSnapshotFile(last.getTerm(), last.getIndex());
        Path fresh = file.toPath().resolveSibling("fresh");
        Files.writeString(fresh, data.toString(), StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.SYNC);
        Files.move(fresh, file.toPath(), StandardCopyOption.ATOMIC_MOVE);
        FileInfo info = new FileInfo(file.toPath(), MD5FileUtil.computeAndSaveMd5ForFile(file));
        snapshots.updateLatestSnapshot(new SingleFileSnapshotInfo(info, last));
        return last.getIndex();
    }

    @Override
    public synchronized CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        return execute(entry.getStateMachineLogEntry().getLogData());
    }

    @Override
    public synchronized CompletableFuture<Message> query(Message request) {
        return execute(request.getContent());
    }

    /** This node's own copy, with the index that it stands at. */
    synchronized JsonObject dump() {
        JsonObject dump = new JsonObject();
        dump.add("data", data.deepCopy());
        dump.addProperty("index", Math.max(0, getLastAppliedTermIndex().getIndex()));
        return dump;
    }

    private CompletableFuture<Message> execute(ByteString text) {
        JsonObject command = JsonParser.parseString(text.toStringUtf8()).getAsJsonObject();
        String op = command.get("op").getAsString();
        String key = command.get("key").getAsString();
        var held = data.asMap().getOrDefault(key, NOTHING);
        JsonObject answer = new JsonObject();
        if (op.equals("get")) {
            answer.add("value", held);
        } else if (op.equals("delete")) {
            data.remove(key);
        } else {
            boolean swaps = op.equals("put") || held.equals(command.asMap().getOrDefault("expect", NOTHING));
            if (swaps) {
                data.add(key, command.asMap().getOrDefault("value", NOTHING));
            }
            answer.addProperty("swapped", swaps);
        }
        return CompletableFuture.completedFuture(Message.valueOf(answer.toString()));
    }
}
