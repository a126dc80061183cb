package discover

import (
	"cmp"
	"errors"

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

// readBatch caches the answers in a batch's output file, and leaves a failure in each pending question that it did not answer.
//
// An answer's id leads to the pieces that its request held. The cache knows that from when the batch was written,
// so the source may have changed since. With another cache, the same source and flags give the same ids again.
func (i *interview) readBatch(pending []*question) error {
	results, err := llm.ReadBatch(i.model.BatchIn)
	if err != nil {
		return err
	}
	for _, q := range pending {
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
		failure := result.Failure
		if failure == nil {
			if failure, err = i.keep(request, result.Reply); err != nil {
				return err
			}
		}
		for _, part := range request.Parts {
			failures[part.Key] = failure
		}
	}
	if known == 0 {
		return exit.Inputf("%s answers no request that was written for the model %s and this prompt; give the folder and the flags that --batch-out had",
			i.model.BatchIn, i.model.Name)
	}
	for _, q := range pending {
		for _, p := range q.pieces {
			if !i.fromCache(p) {
				p.failure = cmp.Or(failures[p.part.Key], errNotInBatch)
				q.failure = p.failure
			}
		}
		if q.failure != nil {
			i.usage.Unanswered++
		}
	}
	return nil
}
