package campaign

import "context"

// beginReport runs before anything is built.
func (r *run) beginReport() error { return nil }

// endReport runs once the rounds are saved.
func (r *run) endReport(context.Context) error { return nil }
