// Package prompts holds the few-shot prompt that asks a model for state change points, as text files
// that a user can override. It imports nothing of Conan's.
package prompts

import "embed"

// Files has system.txt, question.txt and examples/*.txt.
//
//go:embed system.txt question.txt examples/*.txt
var Files embed.FS
