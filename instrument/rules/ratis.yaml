# Apache Ratis 3.2, the sources of ratis-server. One Raft group in a process, on the Netty transport only:
# ratis-grpc sends and receives appends by other paths.
#
# Ratis makes calls over TCP. So a lost request or reply fails its call, as a broken connection would; a
# delay holds up what comes after it on that connection; and nothing arrives twice.
version: 1
name: ratis
messages:
  - {name: AppendEntries, value: Kind.APPEND, term: true}
  - {name: AppendEntriesReply, value: Kind.APPEND_REPLY, term: true}
  - {name: Heartbeat, value: Kind.HEARTBEAT, term: true}
  - {name: HeartbeatReply, value: Kind.HEARTBEAT_REPLY, term: true}
  - {name: PreVote, value: Kind.PRE_VOTE, term: true}
  - {name: RequestVote, value: Kind.VOTE, term: true}
  - {name: RequestVoteReply, value: Kind.VOTE_REPLY, term: true}
  - {name: InstallSnapshot, value: Kind.SNAPSHOT, term: true}
  - {name: InstallSnapshotReply, value: Kind.SNAPSHOT_REPLY, term: true}

send:
  - file: ConanRpc.java
    function: leaving
    when: before
    type: kind(m)
    leader: self.getInfo().isLeader()
    candidate: self.getInfo().isCandidate()
    peer: peer(self, m)
    term: m = shiftTerm(m, {{by}});
    drop: throw new IOException("the message was lost");
  - file: ConanRpc.java
    function: gone
    when: after
    type: kind(m)
    leader: self.getInfo().isLeader()
    candidate: self.getInfo().isCandidate()
    peer: peer(self, m)
receive:
  - file: ConanRpc.java
    function: arriving
    when: before
    type: kind(m)
    leader: self.getInfo().isLeader()
    candidate: self.getInfo().isCandidate()
    peer: peer(self, m)
    term: m = shiftTerm(m, {{by}});
    drop: throw new IOException("the message was lost");
  - file: ConanRpc.java
    function: handled
    when: after
    type: kind(m)
    leader: self.getInfo().isLeader()
    candidate: self.getInfo().isCandidate()
    peer: peer(self, m)

became:
  - file: RaftServerImpl.java
    function: setRole
    leader: newRole == RaftPeerRole.LEADER
    candidate: newRole == RaftPeerRole.CANDIDATE
    term: state.getCurrentTerm()
identity:
  - {file: RaftServerImpl.java, function: setRole, id: ConanRpc.number(getId().toByteString())}
committed:
  # Ratis never moves its commit index past what it has flushed.
  - file: StateMachineUpdater.java
    statement: Preconditions.assertTrue(incremented == nextIndex)
    index: next.getIndex()
    term: next.getTerm()
    checksum: next.getStateMachineLogEntry().getLogData().hashCode()

# A hook that returns takes the place of the code that it stands before.
hooks:
  - file: RaftServerProxy.java
    function: requestVote
    before: if (true) return ConanRpc.serve(getImpl(request.getServerRequest()), request);
  - file: RaftServerProxy.java
    function: appendEntries
    before: if (true) return ConanRpc.serve(getImpl(request.getServerRequest()), request);
  - file: RaftServerProxy.java
    function: installSnapshot
    before: if (true) return ConanRpc.serve(getImpl(request.getServerRequest()), request);
  - file: LeaderElection.java
    statement: return server.getServerRpc().requestVote(r)
    before: if (true) return ConanRpc.call(server, r, server.getServerRpc()::requestVote);
  - file: LogAppenderDefault.java
    function: handleReply
    after: org.apache.ratis.server.impl.ConanRpc.handled(getServer(), reply);

helpers:
  - file: LogAppenderDefault.java
    code: |
      @Override
      public org.apache.ratis.server.RaftServerRpc getServerRpc() {
        return org.apache.ratis.server.impl.ConanRpc.transport(getServer(), super.getServerRpc());
      }
  - file: RaftServerImpl.java
    name: ConanRpc.java
    code: |
      package org.apache.ratis.server.impl;

      import java.io.IOException;
      import java.lang.reflect.InvocationTargetException;
      import java.lang.reflect.Proxy;
      import org.apache.ratis.proto.RaftProtos.*;
      import org.apache.ratis.server.RaftServer.Division;
      import org.apache.ratis.server.RaftServerRpc;
      import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
      import org.apache.ratis.util.function.CheckedFunction;

      @SuppressWarnings("unchecked")
      public final class ConanRpc {
        enum Kind { APPEND, APPEND_REPLY, HEARTBEAT, HEARTBEAT_REPLY, PRE_VOTE, VOTE, VOTE_REPLY, SNAPSHOT, SNAPSHOT_REPLY, OTHER }

        // The four trigger points.
        static Object leaving(Division self, Object m) throws IOException { return m; }
        static void gone(Division self, Object m) {}
        static Object arriving(Division self, Object m) throws IOException { return m; }
        public static void handled(Division self, Object m) {}

        static <Q, R> R call(Division self, Q request, CheckedFunction<Q, R, IOException> transport) throws IOException {
          R reply = transport.apply((Q) leaving(self, request));
          gone(self, request);
          return (R) arriving(self, reply);
        }

        public static RaftServerRpc transport(Division self, RaftServerRpc rpc) {
          Class<?>[] type = {RaftServerRpc.class};
          return (RaftServerRpc) Proxy.newProxyInstance(type[0].getClassLoader(), type, (proxy, method, arguments) -> {
            switch (method.getName()) {
              case "appendEntries": return call(self, (AppendEntriesRequestProto) arguments[0], rpc::appendEntries);
              case "installSnapshot": return call(self, (InstallSnapshotRequestProto) arguments[0], rpc::installSnapshot);
              default:
                try {
                  return method.invoke(rpc, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                }
            }
          });
        }

        static <R> R serve(RaftServerImpl self, Object request) throws IOException {
          Object m = arriving(self, request);
          Object reply = m instanceof AppendEntriesRequestProto ? self.appendEntries((AppendEntriesRequestProto) m)
              : m instanceof RequestVoteRequestProto ? self.requestVote((RequestVoteRequestProto) m)
              : self.installSnapshot((InstallSnapshotRequestProto) m);
          handled(self, m);
          return (R) leaving(self, reply);
        }

        static Kind kind(Object m) {
          if (m instanceof AppendEntriesRequestProto) return ((AppendEntriesRequestProto) m).getEntriesCount() == 0 ? Kind.HEARTBEAT : Kind.APPEND;
          if (m instanceof AppendEntriesReplyProto) return ((AppendEntriesReplyProto) m).getIsHearbeat() ? Kind.HEARTBEAT_REPLY : Kind.APPEND_REPLY;
          if (m instanceof RequestVoteRequestProto) return ((RequestVoteRequestProto) m).getPreVote() ? Kind.PRE_VOTE : Kind.VOTE;
          if (m instanceof RequestVoteReplyProto) return Kind.VOTE_REPLY;
          if (m instanceof InstallSnapshotRequestProto) return Kind.SNAPSHOT;
          return m instanceof InstallSnapshotReplyProto ? Kind.SNAPSHOT_REPLY : Kind.OTHER;
        }

        static Object shiftTerm(Object m, long by) {
          switch (kind(m)) {
            case APPEND: case HEARTBEAT: { AppendEntriesRequestProto.Builder b = ((AppendEntriesRequestProto) m).toBuilder(); return b.setLeaderTerm(b.getLeaderTerm() + by).build(); }
            case APPEND_REPLY: case HEARTBEAT_REPLY: { AppendEntriesReplyProto.Builder b = ((AppendEntriesReplyProto) m).toBuilder(); return b.setTerm(b.getTerm() + by).build(); }
            case PRE_VOTE: case VOTE: { RequestVoteRequestProto.Builder b = ((RequestVoteRequestProto) m).toBuilder(); return b.setCandidateTerm(b.getCandidateTerm() + by).build(); }
            case VOTE_REPLY: { RequestVoteReplyProto.Builder b = ((RequestVoteReplyProto) m).toBuilder(); return b.setTerm(b.getTerm() + by).build(); }
            case SNAPSHOT: { InstallSnapshotRequestProto.Builder b = ((InstallSnapshotRequestProto) m).toBuilder(); return b.setLeaderTerm(b.getLeaderTerm() + by).build(); }
            default: { InstallSnapshotReplyProto.Builder b = ((InstallSnapshotReplyProto) m).toBuilder(); return b.setTerm(b.getTerm() + by).build(); }
          }
        }

        // Requests and replies both name the two ends of their call.
        static long peer(Division self, Object m) {
          switch (kind(m)) {
            case APPEND: case HEARTBEAT: return other(self, ((AppendEntriesRequestProto) m).getServerRequest());
            case PRE_VOTE: case VOTE: return other(self, ((RequestVoteRequestProto) m).getServerRequest());
            case SNAPSHOT: return other(self, ((InstallSnapshotRequestProto) m).getServerRequest());
            case APPEND_REPLY: case HEARTBEAT_REPLY: return other(self, ((AppendEntriesReplyProto) m).getServerReply());
            case VOTE_REPLY: return other(self, ((RequestVoteReplyProto) m).getServerReply());
            case SNAPSHOT_REPLY: return other(self, ((InstallSnapshotReplyProto) m).getServerReply());
            default: return 0;
          }
        }

        private static long other(Division self, RaftRpcRequestProto call) { return other(self, call.getRequestorId(), call.getReplyId()); }
        private static long other(Division self, RaftRpcReplyProto call) { return other(self, call.getRequestorId(), call.getReplyId()); }
        private static long other(Division self, ByteString a, ByteString b) { return number(a.equals(self.getId().toByteString()) ? b : a); }

        // A ByteString's hash is never 0, which stands for an unknown peer.
        static long number(ByteString id) { return id.hashCode(); }
      }
