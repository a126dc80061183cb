package discover

import (
	"errors"
	"slices"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/internal/exit"
)

var errNotInBatch = errors.New("the batch has no answer for it")

// writeBatch saves the pending questions as a batch's input file.
func (i *interview) writeBatch(pending []*question) error {
	var requests []llm.BatchRequest
	for _, q := range pending {
		id, err := i.store.Remember(q.parts(), i.model.AnswerTokens)
		if err != nil {
			return err
		}
		requests = append(requests, llm.BatchRequest{ID: id, Messages: i.wording.Chat(q.message)})
	}
	return i.client.WriteBatch(i.model.BatchOut, requests)
}

// readBatch caches the answers in a batch's output file, and gives them to the pieces. The questions are those that were open before.
//
// An answer's id leads to the pieces that its request held. The cache knows that from when the batch was written,
// so the source may have changed since. With another cache, the same source and flags give the same ids again.
func (i *interview) readBatch(pieces []*piece, questions []*question) error {
	results, err := i.client.ReadBatch(i.model.BatchIn)
	if err != nil {
		return err
	}
	for _, q := range questions {
		if _, err := i.store.Remember(q.parts(), i.model.AnswerTokens); err != nil {
			return err
		}
	}
	failures, known := map[string]error{}, 0
	for _, result := range results {
		request, found := i.store.Recall(result.ID)
		if !found {
			continue
		}
		known++
		failure, err := i.keep(request, result.Reply, result.Failure)
		if err != nil {
			return err
		}
		for _, part := range request.Parts {
			failures[part.Key] = failure
		}
	}
	if known == 0 {
		return exit.Inputf("%s answers no request that was written for the model %s and this prompt; give the folder and the flags that --batch-out had",
			i.model.BatchIn, i.model.Name)
	}
	for _, p := range pieces {
		if !i.fromCache(p) {
			p.failure = failures[p.part.Key]
		}
	}
	i.countBatch(questions)
	return nil
}

// countBatch notes what became of each question. Under a cap, one that the batch lacks was over the budget, and is no failure.
func (i *interview) countBatch(questions []*question) {
	capped := i.model.Budget > 0 || i.model.MaxRequests > 0
	for _, q := range questions {
		missing := slices.DeleteFunc(slices.Clone(q.pieces), func(p *piece) bool { return p.answer != nil || p.failure != nil })
		if capped && len(missing) > 0 && q.failure() == nil {
			i.usage.OverBudget++
			continue
		}
		i.usage.book(q, i.model.AnswerTokens)
		for _, p := range missing {
			p.failure = errNotInBatch
		}
		if q.failure() != nil {
			i.usage.Unanswered++
		}
	}
}
