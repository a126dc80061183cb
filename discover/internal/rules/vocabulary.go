package rules

import "slices"

// A concept is one part of a node's consensus state, with the words that implementations use for it.
type concept struct {
	name   string
	weight float64
	// Specific words mean consensus wherever they stand; common ones only inside protocol code.
	specific, common wordSet
}

var (
	transfer = &concept{"leadership transfer", 7, setOf("transferee"), setOf("transfer")}
	snapshot = &concept{"the snapshot", 6, setOf("snapshot snap"), setOf("checkpoint")}
	commit   = &concept{"the commit index", 1, setOf("committed"), setOf("commit commitment chosen decided executed learned")}
	applied  = &concept{"the applied index", 1, setOf("applied"), setOf("applying")}
	vote     = &concept{"the vote", 7, setOf("vote voted prevote votefor votedfor promised"), setOf("granted promise accepted election campaign")}
	members  = &concept{"membership", 9, setOf("voter nonvoter learner member membership joint witness"),
		setOf("conf config configuration cfg peer quorum suffrage")}
	progress = &concept{"replication progress", 2, setOf("inflight"),
		setOf("match matched next progress probe replicate replication paused pause active ack acked")}
	role   = &concept{"the role", 8, setOf("follower candidate stepdown"), setOf("role state")}
	leader = &concept{"the known leader", 8, setOf("leader lead leadership"), setOf("primary master proposer")}
	term   = &concept{"the term", 8, setOf("term curterm ballot"), setOf("epoch view round proposal")}
	log    = &concept{"the log", 2, setOf("hardstate"),
		setOf("log entry entries ent index idx offset stable unstable persisted lsn slot zxid instance compact truncate")}

	// concepts is in order of precedence: "commitIndex" is about commits, not the log.
	concepts = []*concept{transfer, snapshot, commit, applied, vote, members, progress, role, leader, term, log}
)

// conceptOf returns the concept that the words name, or nil.
func conceptOf(words []string, protocol bool) *concept {
	for _, c := range concepts {
		if !c.specific.any(words) && (!protocol || !c.common.any(words)) {
			continue
		}
		// "lastLogTerm" and "leaderCommit" move with every write, unlike the term or the leader.
		if (c == term || c == leader || c == role || c == vote) && positionWords.any(words) {
			return log
		}
		if c == role && slices.Contains(words, "machine") {
			return applied
		}
		return c
	}
	return nil
}

// Words for what code is about.
var (
	// protocolWords are rare outside a consensus implementation.
	protocolWords = setOf("term vote voted voter leader follower candidate quorum ballot election learner acceptor proposer " +
		"heartbeat campaign majority promise promised chosen decided zxid view primary epoch commit committed applied snapshot proposal")
	// topicWords tie an application's code to the consensus below it.
	topicWords = setOf("raft paxos consensus leader leadership quorum election term vote voter learner proposal propose snapshot " +
		"ballot committed applied heartbeat follower")
	protocolFiles = setOf("election elect replication replica quorum vote leader follower candidate acceptor proposer learner progress log")
	progressTypes = setOf("progress inflight replication")
	positionWords = setOf("log entry index idx hard")
	epochWords    = setOf("term ballot epoch view")
	// durableWords and remoteWords name what the protocol depends on and cannot trust.
	durableWords = setOf("log entry entries snapshot snap stable storage store wal persist sink term vote configuration")
	remoteWords  = setOf("rpc transport trans replicate replication heartbeat pipeline")
	// plumbingWords name functions and files whose failures are not the protocol's.
	plumbingWords = setOf("validate valid parse marshal unmarshal encode decode serialize deserialize string format describe print " +
		"dump main json flag alloc stat stats metric uuid")
	plumbingFiles = setOf("transport net tcp socket conn file util future observer metric logger option cli cmd " +
		"proxy client config param printer")
)

// Words for things that are not a node's state.
var (
	// bookkeeping is kept about the state rather than being it.
	bookkeeping = setOf("metric stat stats counter gauge histogram label elapsed timer timeout tick ticker interval deadline " +
		"duration time ms mutex mu lock cond ch chan channel notify cb callback listener handler hook logger trace tracer " +
		"buf buffer pool size len bytes cap capacity max limit threshold option opt path dir file name url thread executor " +
		"err error count cnt total output level read watch contact failure retry enable enabled disable skip gap distance warning observer")
	amounts = setOf("count bytes size buffer")
	// carriers are values on their way somewhere.
	carriers = setOf("msg message req request resp response reply rsp res result args rpc event ready future builder " +
		"pb proto header out ret option opt status metric stats ctx pack packet param")
)

// Words in the names of functions.
var (
	// changeVerbs change what the rest of the name, or the receiver, names.
	changeVerbs = setOf("set reset update advance append truncate compact restore install apply commit persist save store " +
		"add remove delete del insert put clear increase increment incr inc decrease decr bump promote demote switch change " +
		"record mark abort grant transition convert rollback free pause resume enter leave create take purge trunc")
	// containerVerbs change their receiver, or in C their first argument.
	containerVerbs = setOf("set store add put insert push emplace append remove delete erase clear pop reset swap truncate " +
		"resize drain extend retain replace increment decrement fetch compare update assign")
	roleVerbs = setOf("become stepdown campaign")
	// hedges may stand before a verb.
	hedges     = setOf("maybe try do must unsafe force safe atomic")
	queryWords = setOf("get query is has can should need check new find load read describe print with encode decode")
	// dispatchVerbs start functions that change state only on their way to something else.
	dispatchVerbs = setOf("step handle replicate run tick on send recv receive request loop main serve bcast broadcast propose " +
		"notify wait init close stop shutdown")
)

// Words in branches that fail.
var (
	failureWords = setOf("fail failed failure reject rejected rejecting rejection refuse refused denied deny stale drop dropped " +
		"dropping ignore ignored ignoring mismatch conflict unreachable lost expired timeout timed corrupt corrupted unexpected " +
		"cannot unable outdated inconsistent abort aborted error duplicate")
	fatalWords    = setOf("panic panicf fatal fatalf fatalln")
	warningWords  = setOf("warn warnf warning warningf error errorf err severe wn er war")
	errorMakers   = setOf("fmt errors http status")
	loggingWords  = setOf("log logger logging info infof debug debugf trace printf println print lg")
	shutdownWords = setOf("shutdown stop stopped stopping closed closing done quit exit canceled cancelled destroy")
	// misuseWords blame the caller rather than the cluster.
	misuseWords = setOf("unsupported supported version invalid illegal argument nil null nullptr empty unknown found bootstrap initialized inited json memcpy memset malloc alloc")
)
