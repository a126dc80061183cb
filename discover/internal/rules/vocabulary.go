package rules

// A concept is one part of a node's consensus state, with the words that implementations use for it.
type concept struct {
	name   string
	weight float64
	// Specific words mean consensus wherever they stand; common ones only inside protocol code.
	specific, common wordSet
}

// concepts is in order of precedence: "commitIndex" is about commits, not the log.
var concepts = []concept{
	{"leadership transfer", 7, setOf("transferee"), setOf("transfer")},
	{"the snapshot", 7, setOf("snapshot snap"), setOf("checkpoint restore")},
	{"the commit index", 1, setOf("committed"), setOf("commit commitment chosen decided executed learned")},
	{"the applied index", 1, setOf("applied"), setOf("applying")},
	{"the vote", 7, setOf("vote voted prevote votefor promised"), setOf("granted promise accepted election campaign")},
	{"membership", 9, setOf("voter nonvoter learner member membership joint witness"),
		setOf("conf config configuration cfg peer quorum suffrage incoming outgoing observer")},
	{"replication progress", 2, setOf("inflight"), setOf("match matched next progress prs probe replicate replication paused pause active contact ack acked")},
	{"the role", 8, setOf("follower candidate stepdown"), setOf("role state")},
	{"the known leader", 8, setOf("leader lead leadership"), setOf("primary master proposer")},
	{"the term", 8, setOf("term ballot"), setOf("epoch view round proposal")},
	{"the log", 2, setOf("hardstate"), setOf("log entry entries ent index idx offset stable unstable persisted lsn slot zxid instance compact truncate")},
}

// conceptOf returns the concept that the words name, or nil.
func conceptOf(words []string, protocol bool) *concept {
	for i := range concepts {
		if c := &concepts[i]; c.specific.any(words) || protocol && c.common.any(words) {
			return c
		}
	}
	return nil
}

var (
	// protocolWords are rare outside a consensus implementation.
	protocolWords = setOf("term vote voted voter leader follower candidate quorum ballot election learner acceptor proposer " +
		"heartbeat campaign majority promise epoch commit committed applied snapshot proposal")
	// topicWords tie an application's code to the consensus below it.
	topicWords = setOf("raft paxos consensus leader leadership quorum election term vote voter learner proposal propose snapshot " +
		"ballot committed applied heartbeat follower")

	// bookkeeping names what is kept about the state rather than being it.
	bookkeeping = setOf("metric stat stats counter gauge histogram label elapsed timer timeout tick ticker interval deadline " +
		"duration time ms mutex mu lock cond ch chan channel notify cb callback listener handler hook logger trace tracer " +
		"buf buffer pool size len bytes cap capacity max limit threshold option opt path dir file name url thread executor err error count cnt total")
	// carriers are values on their way somewhere, not a node's state.
	carriers = setOf("msg message req request resp response reply rsp res result args rpc event ready future builder " +
		"pb proto header out ret option opt status metric stats ctx")

	// changeVerbs change what the rest of a function's name, or its receiver, names.
	changeVerbs = setOf("set become reset update advance append truncate compact restore install apply commit persist save store " +
		"add remove delete del insert put clear increase increment incr inc decrease decr bump promote demote switch change " +
		"record mark abort grant transition convert rollback free pause resume enter leave")
	// containerVerbs change their receiver.
	containerVerbs = setOf("set store add put insert push emplace append remove delete erase clear pop reset swap truncate " +
		"resize drain extend retain take replace increment decrement fetch compare update assign")
	// hedges may stand before a verb.
	hedges     = setOf("maybe try do must unsafe force safe atomic")
	queryWords = setOf("get is has can should need check new make create find load read describe print to as with on send encode decode")
	roleVerbs  = setOf("become stepdown campaign")

	failureWords = setOf("fail failed failure reject rejected rejecting refuse refused denied deny stale drop dropped dropping " +
		"ignore ignored ignoring mismatch conflict unreachable lost expired timeout timed corrupt corrupted unexpected " +
		"cannot unable outdated inconsistent")
	fatalWords    = setOf("panic panicf fatal fatalf fatalln abort unreachable")
	warningWords  = setOf("warn warnf warning warningf error errorf err severe wn er bail")
	loggingWords  = setOf("log logger logging info infof debug debugf trace printf println print lg")
	shutdownWords = setOf("shutdown stop stopped stopping close closed closing done quit exit canceled cancelled destroy")
	// plumbingWords name functions whose failures are not the protocol's.
	plumbingWords = setOf("validate parse marshal unmarshal encode decode serialize deserialize string format describe print " +
		"dump new init main json flag alloc")
)
