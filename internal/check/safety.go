package check

import (
	"fmt"
	"math"

	"conan.example/conan/internal/record"
)

// twoLeaders checks Raft's election safety. Leaders of different terms may overlap for a while.
func twoLeaders(roles []record.RoleChange) []Violation {
	leaders := map[uint64]int{}
	for _, change := range roles {
		if change.Role != record.Leader {
			continue
		}
		if other, ok := leaders[change.Term]; ok && other != change.Node {
			return violation(TwoLeaders, "two leaders in one term", "Two nodes became leader in the same term",
				"At most one node is elected in a term.",
				fmt.Sprintf("n%d became leader in term %d, and so did n%d.", other, change.Term, change.Node)).inTerm(change.Term)
		}
		leaders[change.Term] = change.Node
	}
	return nil
}

// twoVotes checks the rule that election safety rests on. One node that breaks it is enough, where two
// leaders need a majority's help. A node's vote for itself does not count: a crash may rightly take it back.
func twoVotes(votes []record.Vote) []Violation {
	chosen := map[record.Vote]int{}
	for _, vote := range votes {
		if vote.Voter == vote.Candidate {
			continue
		}
		ballot := record.Vote{Voter: vote.Voter, Term: vote.Term}
		if other, ok := chosen[ballot]; ok && other != vote.Candidate {
			return violation(TwoVotes, "two votes in one term", "A node voted for two candidates in the same term",
				"A node votes for at most one candidate in a term, across restarts too.",
				fmt.Sprintf("n%d had the vote of n%d in term %d, and so did n%d.", other, vote.Voter, vote.Term, vote.Candidate)).inTerm(vote.Term)
		}
		chosen[ballot] = vote.Candidate
	}
	return nil
}

// forgottenVotes checks that a term and a vote are saved before the vote is given. A rival seldom asks just
// after a restart, so twoVotes alone would miss most such losses.
func forgottenVotes(votes []record.Vote, restores []record.Restore) []Violation {
	for _, start := range restores {
		for _, vote := range votes {
			if vote.Voter != start.Node || vote.Voter == vote.Candidate || vote.Time >= start.Time {
				continue
			}
			if start.Term < vote.Term || (start.Term == vote.Term && !start.Voted) {
				return violation(VoteForgotten, "a vote is forgotten", "A node restarted without a vote that it had given",
					"A node saves its term and its vote before it answers, and has both after a restart.",
					fmt.Sprintf("n%d had the vote of n%d in term %d. Then n%d restarted in term %d, without it.", vote.Candidate, vote.Voter, vote.Term, start.Node, start.Term)).inTerm(vote.Term)
			}
		}
	}
	return nil
}

// removedCommits finds a loss that the leader's next append would repair unseen.
func removedCommits(truncations []record.Truncation) []Violation {
	for _, cut := range truncations {
		if cut.Last < cut.Committed {
			return violation(CommitsRemoved, "committed entries removed from a log", "A node removed committed entries from its log",
				"A node cuts its log only at a conflict, and a committed entry never conflicts.",
				fmt.Sprintf("n%d had committed up to index %d, and then cut its log back to index %d.", cut.Node, cut.Committed, cut.Last)).atIndex(cut.Committed)
		}
	}
	return nil
}

// wrappedTerm finds a term that has overflowed. A term that merely falls is no sign of trouble, since a
// node may report one, crash before it is saved, and come back with the one before.
func wrappedTerm(roles []record.RoleChange) []Violation {
	last := map[int]uint64{}
	for _, change := range roles {
		if last[change.Node] == math.MaxUint64 && change.Term == 0 {
			return violation(TermWraps, "a term wraps around", "A node's term wrapped around to 0",
				"Terms only grow, so that each election has a term of its own.",
				fmt.Sprintf("n%d went from term %d to term 0.", change.Node, last[change.Node])).inTerm(math.MaxUint64)
		}
		last[change.Node] = change.Term
	}
	return nil
}

// divergentCommits checks Raft's state machine safety, whether or not a client read the difference.
func divergentCommits(commits []record.Commit) []Violation {
	first := map[uint64]record.Commit{}
	for _, commit := range commits {
		other, ok := first[commit.Index]
		if !ok {
			first[commit.Index] = commit
		} else if other.Term != commit.Term || other.Checksum != commit.Checksum {
			cause, title := "different entries committed at one index", "Different entries were committed at the same index"
			if other.Term == commit.Term { // no log matching can find these, so the cause is another
				cause, title = cause+", in one term", title+", in the same term"
			}
			return violation(CommitsDiffer, cause, title,
				"Once an entry is committed at an index, no node commits another there.",
				fmt.Sprintf("At index %d:\n  n%d committed an entry of term %d with checksum %08x\n  n%d committed an entry of term %d with checksum %08x",
					commit.Index, other.Node, other.Term, other.Checksum, commit.Node, commit.Term, commit.Checksum)).atIndex(commit.Index)
		}
	}
	return nil
}
