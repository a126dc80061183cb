package discover

import (
	"cmp"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/internal/artifact"
)

// takeAnswer adds the points of a piece's answer, or says why there are none.
func (r *Result) takeAnswer(p *piece, proposer string) {
	for _, at := range p.places {
		span := at.span()
		switch {
		case p.failure != nil:
			r.Skipped = append(r.Skipped, Skip{span.File, span.Line, span.Function + ": " + p.failure.Error()})
		case p.answer != nil && p.answer.CutOffAt > 0:
			r.Skipped = append(r.Skipped, Skip{span.File, span.Line, span.Function + ": the answer was cut off, so points may be missing; raise --answer-tokens"})
		}
		if p.answer == nil || p.answer.CutOffAt > 0 {
			r.unsettled = append(r.unsettled, span)
		}
		if p.answer == nil {
			continue
		}
		r.Asked = append(r.Asked, span)
		for _, claim := range p.answer.Claims {
			r.takeClaim(at, claim, proposer)
		}
	}
}

// takeClaim trusts a model only to choose among the sites of the code that it was shown.
func (r *Result) takeClaim(p place, claim llm.Claim, proposer string) {
	category, line := artifact.Category(claim.Category), p.lineInFile(p.first+claim.Line-1)
	site := p.function.SiteFor(line)
	if site == nil || category != artifact.Property && category != artifact.Error {
		r.Usage.Refused++
		return
	}
	if category == artifact.Error {
		site = site.FailureBranch()
	}
	if site.Line != line {
		r.Usage.Moved++
	}
	point := pointAt(p.file, p.function, site)
	point.Category, point.Weight, point.Reason, point.Proposer = category, claim.Weight, cmp.Or(claim.Reason, "no reason given"), proposer
	r.Points = append(r.Points, point)
}
