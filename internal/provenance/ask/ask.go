// Package ask answers a question about some lines from the evidence stored
// about them: by quoting it, or through a model whose every sentence must cite it.
package ask

// The kinds of passage.
const (
	KindPrompt    = "prompt"
	KindReasoning = "reasoning"
	KindCommit    = "commit"
	KindTest      = "test"
	KindRejected  = "rejected"
	KindRecord    = "record"
	KindTask      = "task"
	KindNote      = "note" // a comment, a changelog's entry, a pull request's title or a document
)

// Passage is one piece of evidence. Its text is untrusted.
type Passage struct {
	Citation   string // a step, commit, item or line
	Kind       string
	Text       string
	Outdated   bool // it explains an earlier version of the lines, not the present one
	Mechanical bool // its commit only moved, reformatted or renamed the lines
	Restates   bool // it is a comment in much the same words as its code
	Own        bool // it came with the present lines, among other things
	Direct     bool // it is the stated reason for the present lines and for little else, so it answers even in other words
}

// Sentence is part of an answer, with at least one passage's citation.
type Sentence struct {
	Text      string   `json:"text"`
	Citations []string `json:"citations"`
}

// The openings that keep a sentence from being read as the reason for the present lines.
const (
	Earlier = "Of an earlier version: "  // it rests on an outdated passage
	GivenUp = "Of a rejected approach: " // a model wrote it from rejected paths alone
)
