package why

import (
	"context"
	"strings"

	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/provenance/ask"
	"annals/internal/workspace"
)

// Answer is what the evidence says to a question.
type Answer struct {
	Sentences []ask.Sentence
	// Model is the model that wrote them, or "" if they are quoted. Usage is set if one was asked.
	Model string
	Usage *llm.Usage
}

// Ask answers a question with the user's model if there is one and it has something to say, and otherwise in quotes.
func Ask(ctx context.Context, ws *workspace.Workspace, bands []Band, question string) (a Answer) {
	evidence := passages(bands)
	var code strings.Builder
	for _, b := range bands {
		code.WriteString(b.Text + "\n")
	}
	client, err := llm.FromSettings(ws.Store().Redactor().Text)
	if client != nil {
		a.Sentences, err = ask.Write(ctx, client, question, code.String(), evidence)
		a.Usage = new(client.Spent())
	}
	if len(a.Sentences) > 0 {
		a.Model = client.Model(false)
		return a
	}
	if err != nil {
		ws.Warn("the model gave no answer, so the evidence is quoted: %s", problem.From(err).Message)
	}
	a.Sentences = ask.Quote(question, code.String(), evidence)
	return a
}
