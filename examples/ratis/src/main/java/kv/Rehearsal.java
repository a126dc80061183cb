package kv;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Runs two nodes in one process, in the folder given, so that build.sh learns which classes a node loads. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) {
        int status = 1;
        try {
            rehearse(arguments[0]);
            status = 0;
        } catch (IOException | InterruptedException | RuntimeException e) {
            e.printStackTrace();
        }
        Runtime.getRuntime().halt(status);
    }

    private static void rehearse(String dir) throws IOException, InterruptedException {
        List<String> addresses = freeAddresses(4);
        String members = "members=n0=" + addresses.get(0) + ",n1=" + addresses.get(1);
        for (int i = 0; i < 2; i++) {
            Main.start("id=n" + i, "dir=" + dir + "/" + i, "raft=" + addresses.get(i), "http=" + addresses.get(2 + i),
                    members, "election-ms=1000", "snapshot-every=5");
        }
        for (int tries = 0, served = 0; served < 10; tries++) {
            String node = "http://" + addresses.get(2 + tries % 2);
            if (succeeds("POST", node + "/put?key=k&value=v") && succeeds("GET", node + "/get?key=k")) {
                served++;
            } else if (tries > 600) {
                throw new IOException("the nodes elected no leader");
            } else {
                Thread.sleep(100);
            }
        }
    }

    private static List<String> freeAddresses(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        while (sockets.size() < count) {
            sockets.add(new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1")));
        }
        for (ServerSocket socket : sockets) {
            socket.close();
        }
        return sockets.stream().map(socket -> "127.0.0.1:" + socket.getLocalPort()).toList();
    }

    private static boolean succeeds(String method, String url) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod(method);
        return connection.getResponseCode() == 200;
    }
}
