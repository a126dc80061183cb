# The Raft of NATS JetStream, from v2.10 on. A server runs one group for the cluster's metadata, and one for each stream.
version: 1
name: nats
group: n.group
# None is duplicable, because NATS delivers a message at most once.
messages:
  - {name: AppendEntry, value: conanAppend, term: true}
  - {name: Heartbeat, value: conanHeartbeat, term: true}
  - {name: CatchupEntry, value: conanCatchup, term: true}
  - {name: AppendEntryResponse, value: conanAppendResponse, term: true}
  - {name: VoteRequest, value: conanVoteRequest, term: true}
  - {name: VoteResponse, value: conanVoteResponse, term: true}
  - {name: Proposal, value: conanProposal}
# Appends and vote requests are published once for all peers, so a fault at the sender strikes every peer's copy.
send:
  - function: raft.sendRPC
    type: conanTypeOf(subject, msg)
    leader: conanState(n) == Leader
    candidate: conanState(n) == Candidate
    trace: conanDescribe(conanTypeOf(subject, msg), msg)
    term: msg = conanAddToTerm(conanTypeOf(subject, msg), msg, {{by}})
    later: conanHold({{nanos}}, msg, func(held []byte) { n.sendRPC(subject, reply, held) })
    drop: return
  - function: raft.sendReply
    message: VoteResponse
    only: len(msg) == voteResponseLen
    leader: conanState(n) == Leader
    candidate: conanState(n) == Candidate
    trace: conanDescribe(conanVoteResponse, msg)
    term: msg = conanAddToTerm(conanVoteResponse, msg, {{by}})
    later: conanHold({{nanos}}, msg, func(held []byte) { n.sendReply(subject, held) })
    drop: return
receive:
  - function: raft.handleAppendEntry
    type: conanTypeOf(string(sub.subject), msg)
    leader: conanState(n) == Leader
    candidate: conanState(n) == Candidate
    peer: conanSender(msg, 0)
    trace: conanDescribe(conanAppend, msg)
    term: msg = conanAddToTerm(conanAppend, msg, {{by}})
    later: conanHold({{nanos}}, msg, func(held []byte) { n.handleAppendEntry(sub, c, nil, "", reply, held) })
    drop: return
  - function: raft.handleAppendEntryResponse
    message: AppendEntryResponse
    leader: conanState(n) == Leader
    candidate: conanState(n) == Candidate
    peer: conanSender(msg, 16)
    trace: conanDescribe(conanAppendResponse, msg)
    term: msg = conanAddToTerm(conanAppendResponse, msg, {{by}})
    later: conanHold({{nanos}}, msg, func(held []byte) { n.handleAppendEntryResponse(sub, c, nil, "", reply, held) })
    drop: return
  - function: raft.handleVoteRequest
    message: VoteRequest
    leader: conanState(n) == Leader
    candidate: conanState(n) == Candidate
    peer: conanSender(msg, 24)
    trace: conanDescribe(conanVoteRequest, msg)
    term: msg = conanAddToTerm(conanVoteRequest, msg, {{by}})
    later: conanHold({{nanos}}, msg, func(held []byte) { n.handleVoteRequest(sub, c, nil, "", reply, held) })
    drop: return
  - function: raft.handleVoteResponse
    message: VoteResponse
    leader: conanState(n) == Leader
    candidate: conanState(n) == Candidate
    peer: conanSender(msg, 8)
    trace: conanDescribe(conanVoteResponse, msg)
    term: msg = conanAddToTerm(conanVoteResponse, msg, {{by}})
    later: conanHold({{nanos}}, msg, func(held []byte) { n.handleVoteResponse(sub, c, nil, "", reply, held) })
    drop: return
became:
  # Its callers hold the node's lock, so the role and the term belong together.
  - {function: raft.switchState, only: conanState(n) != Closed, leader: conanState(n) == Leader, candidate: conanState(n) == Candidate, term: n.term}
committed:
  - {function: raft.applyCommit, statement: ae.buf = nil, index: index, term: ae.term, checksum: conanChecksum(ae)}
identity:
  - {function: raft.createInternalSubs, id: n.id}
hooks:
  # No request of NATS's own reads the copy of a stream that one particular server holds.
  - {function: Server.HandleRoot, before: 'if r.URL.Query().Has("stream") { s.conanServeCopy(w, r.URL.Query().Get("stream")); return }'}
helpers:
  - function: raft.sendRPC
    code: |
      import (
      	"encoding/binary"
      	"encoding/json"
      	"hash/crc32"
      	"net/http"
      	"strings"
      	"sync/atomic"
      	"time"
      )

      const (
      	conanOther = iota
      	conanAppend
      	conanHeartbeat
      	conanCatchup
      	conanAppendResponse
      	conanVoteRequest
      	conanVoteResponse
      	conanProposal
      )

      // In the first releases State takes the node's lock, which most of the hooked places hold.
      func conanState(n *raft) RaftState {
      	if state, isAtomic := any(&n.state).(*atomic.Int32); isAtomic {
      		return RaftState(state.Load())
      	}
      	return *any(&n.state).(*RaftState)
      }

      const conanEntryCountAt = 40

      func conanTypeOf(subject string, msg []byte) int {
      	isAppend := len(msg) >= appendEntryBaseLen
      	switch {
      	case strings.HasPrefix(subject, "$NRG.AE.") && isAppend && binary.LittleEndian.Uint16(msg[conanEntryCountAt:]) == 0:
      		return conanHeartbeat
      	case strings.HasPrefix(subject, "$NRG.AE.") && isAppend:
      		return conanAppend
      	case strings.HasPrefix(subject, "$NRG.CR.") && isAppend:
      		return conanCatchup
      	case strings.HasPrefix(subject, "$NRG.V."):
      		return conanVoteRequest
      	case strings.HasPrefix(subject, "$NRG.P."):
      		return conanProposal
      	case len(msg) == appendEntryResponseLen && (strings.HasPrefix(subject, "$NRG.R.") || strings.HasPrefix(subject, "$NRG.CP.")):
      		return conanAppendResponse
      	}
      	return conanOther
      }

      func conanDescribe(kind int, msg []byte) conanclient.Message {
      	number := func(at int) uint64 { return binary.LittleEndian.Uint64(msg[at:]) }
      	switch {
      	case (kind == conanAppend || kind == conanHeartbeat || kind == conanCatchup) && len(msg) >= appendEntryBaseLen:
      		entries := uint64(binary.LittleEndian.Uint16(msg[conanEntryCountAt:]))
      		return conanclient.Message{Term: number(8), Commit: number(16), LogTerm: number(24), Index: number(32), Entries: entries}
      	case kind == conanAppendResponse && len(msg) >= appendEntryResponseLen:
      		return conanclient.Message{Term: number(0), Index: number(8), Reject: msg[24]&1 == 0}
      	case kind == conanVoteRequest && len(msg) >= voteRequestLen:
      		return conanclient.Message{Term: number(0), LogTerm: number(8), Index: number(16)}
      	case kind == conanVoteResponse && len(msg) >= voteResponseLen:
      		return conanclient.Message{Term: number(0), Reject: msg[16]&1 == 0}
      	}
      	return conanclient.Message{}
      }

      func conanSender(msg []byte, at int) []byte {
      	if len(msg) < at+idLen {
      		return nil
      	}
      	return msg[at : at+idLen]
      }

      // The sender may keep the message for its log, so the term changes in a copy.
      func conanAddToTerm(kind int, msg []byte, by int64) []byte {
      	msg = copyBytes(msg)
      	term := msg
      	if kind == conanAppend || kind == conanHeartbeat || kind == conanCatchup {
      		term = msg[idLen:]
      	}
      	binary.LittleEndian.PutUint64(term, binary.LittleEndian.Uint64(term)+uint64(by))
      	return msg
      }

      // The caller uses the message's buffer again.
      func conanHold(delay time.Duration, msg []byte, deliver func([]byte)) {
      	held := copyBytes(msg)
      	conanclient.Later(delay, func() { deliver(held) })
      }

      func conanChecksum(ae *appendEntry) (sum uint32) {
      	for _, entry := range ae.entries {
      		sum = crc32.Update(sum+uint32(entry.Type), crc32.IEEETable, entry.Data)
      	}
      	return sum
      }

      func (s *Server) conanServeCopy(w http.ResponseWriter, name string) {
      	mset, err := s.GlobalAccount().lookupStream(name)
      	if IsNatsErr(err, JSStreamNotFoundErr) {
      		http.Error(w, err.Error(), http.StatusNotFound)
      		return
      	} else if err != nil {
      		http.Error(w, err.Error(), http.StatusServiceUnavailable)
      		return
      	}
      	mset.mu.RLock()
      	store := mset.store
      	mset.mu.RUnlock()
      	type message struct {
      		Sequence      uint64
      		Subject, Data string
      	}
      	messages := []message{}
      	for sequence := uint64(1); store != nil; sequence++ {
      		stored, at, err := store.LoadNextMsg(fwcs, true, sequence, new(StoreMsg))
      		if err == ErrStoreEOF {
      			break
      		} else if err != nil {
      			http.Error(w, err.Error(), http.StatusServiceUnavailable)
      			return
      		}
      		messages, sequence = append(messages, message{at, stored.subj, string(stored.msg)}), at
      	}
      	_ = json.NewEncoder(w).Encode(messages)
      }
