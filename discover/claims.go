package discover

import (
	"cmp"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/internal/artifact"
)

// takeAnswer adds the points of a question's answer, or says why there are none.
func (r *Result) takeAnswer(q *question, proposer string) {
	var claims []llm.Claim
	failure := q.failure
	if q.reply != nil {
		claims, failure = q.reply.Claims()
	}
	for _, p := range q.pieces {
		name, line := p.function.Name, p.lineInFile(p.first)
		switch {
		case failure != nil:
			r.Skipped = append(r.Skipped, Skip{p.file, line, name + ": " + failure.Error()})
			continue
		case q.reply == nil:
			continue
		case q.reply.CutOff:
			r.Skipped = append(r.Skipped, Skip{p.file, line, name + ": the answer was cut off, so points may be missing; raise --answer-tokens"})
		}
		r.Asked = append(r.Asked, Span{p.file, name, line, p.lineInFile(p.last)})
		for _, claim := range claims {
			r.takeClaim(p, claim, proposer)
		}
	}
}

// takeClaim trusts a model only to choose among the sites of the code that it was shown.
func (r *Result) takeClaim(p piece, claim llm.Claim, proposer string) {
	category := artifact.Category(claim.Category)
	site := p.function.SiteFor(p.lineInFile(claim.Line))
	if site == nil || claim.Line < p.first || claim.Line > p.last || category != artifact.Property && category != artifact.Error {
		r.Usage.Refused++
		return
	}
	if category == artifact.Error {
		site = site.FailureBranch()
	}
	if site.Line != p.lineInFile(claim.Line) {
		r.Usage.Moved++
	}
	point := pointAt(p.file, p.function, site)
	point.Category, point.Weight, point.Reason, point.Proposer = category, claim.Weight, cmp.Or(claim.Reason, "no reason given"), proposer
	r.Points = append(r.Points, point)
}
