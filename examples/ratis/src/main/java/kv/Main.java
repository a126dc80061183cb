package kv;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.netty.NettyConfigKeys;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.SupportedRpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.NetUtils;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/**
 * A replicated key-value node on Apache Ratis. Nothing in this program knows of Conan. Its arguments are
 *
 * <pre>
 * id=NAME dir=FOLDER raft=HOST:PORT http=HOST:PORT members=NAME=HOST:PORT,...
 * [election-ms=150] [snapshot-every=ENTRIES]
 * </pre>
 */
public final class Main {
    private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(0, 1));

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        try {
            start(arguments);
        } catch (IOException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1); // the library's threads would keep a node alive that serves nobody
        }
        Thread.currentThread().join();
    }

    static void start(String... arguments) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of("election-ms", "150"));
        for (String argument : arguments) {
            String[] pair = argument.split("=", 2);
            settings.put(pair[0], pair[1]);
        }
        List<RaftPeer> peers = new ArrayList<>();
        for (String member : settings.get("members").split(",")) {
            String[] pair = member.split("=", 2);
            peers.add(RaftPeer.newBuilder().setId(pair[0]).setAddress(pair[1]).build());
        }
        Store store = new Store();
        RaftServer server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(settings.get("id")))
                .setGroup(RaftGroup.valueOf(GROUP, peers))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setProperties(properties(settings))
                .setStateMachine(store)
                .build();
        server.start();
        new Api(server.getDivision(GROUP), store).listen(NetUtils.createSocketAddr(settings.get("http")));
    }

    private static RaftProperties properties(Map<String, String> settings) {
        RaftProperties p = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(p, List.of(new File(settings.get("dir"), "raft")));
        RaftServerConfigKeys.Read.setOption(p, RaftServerConfigKeys.Read.Option.LINEARIZABLE);

        InetSocketAddress address = NetUtils.createSocketAddr(settings.get("raft"));
        RaftConfigKeys.Rpc.setType(p, SupportedRpcType.NETTY);
        NettyConfigKeys.Server.setHost(p, address.getHostString());
        NettyConfigKeys.Server.setPort(p, address.getPort());

        TimeDuration election = TimeDuration.valueOf(Long.parseLong(settings.get("election-ms")), TimeUnit.MILLISECONDS);
        RaftServerConfigKeys.Rpc.setTimeoutMin(p, election);
        RaftServerConfigKeys.Rpc.setTimeoutMax(p, election.multiply(2));
        RaftServerConfigKeys.Rpc.setRequestTimeout(p, election.multiply(2));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(p, election.multiply(2));

        if (settings.containsKey("snapshot-every")) {
            RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(p, true);
            RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(p, Long.parseLong(settings.get("snapshot-every")));
            // The log is purged by whole segments, so a follower needs a snapshot only if they are small.
            SizeInBytes segment = SizeInBytes.valueOf("4KB");
            RaftServerConfigKeys.Log.setSegmentSizeMax(p, segment);
            RaftServerConfigKeys.Log.setPreallocatedSize(p, segment);
            RaftServerConfigKeys.Log.Appender.setBufferByteLimit(p, segment);
            RaftServerConfigKeys.Log.setWriteBufferSize(p, SizeInBytes.valueOf("8KB"));
            RaftServerConfigKeys.Log.setPurgeGap(p, 1);
            RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(p, true);
        }
        return p;
    }
}
