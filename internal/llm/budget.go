package llm

import (
	"context"
	"sync"

	"annals/internal/problem"
)

// Usage is what some calls took.
type Usage struct {
	Requests     int     `json:"requests"` // HTTP requests, retries included
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost,omitempty"`      // zero where no prices are set
	Estimated    bool    `json:"estimated,omitempty"` // some counts are not the server's
	// SchemaDropped says that the server refused an answer's schema, so that only the prompt asked for it.
	SchemaDropped bool `json:"schema_dropped,omitempty"`
}

// Tokens returns input and output tokens together.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Requests:      u.Requests + v.Requests,
		InputTokens:   u.InputTokens + v.InputTokens,
		OutputTokens:  u.OutputTokens + v.OutputTokens,
		Cost:          u.Cost + v.Cost,
		Estimated:     u.Estimated || v.Estimated,
		SchemaDropped: u.SchemaDropped || v.SchemaDropped,
	}
}

// Warnings returns what the user should know of how the calls went.
func (u Usage) Warnings() []string {
	if u.SchemaDropped {
		return []string{"the model's server refused the schema for its answers, so they were asked for without one, and more may be malformed"}
	}
	return nil
}

type model struct {
	name                    string
	inputPrice, outputPrice float64
}

// usage prices one request.
func (m model) usage(input, output int) Usage {
	cost := (float64(input)*m.inputPrice + float64(output)*m.outputPrice) / 1e6
	return Usage{Requests: 1, InputTokens: input, OutputTokens: output, Cost: cost}
}

// budget keeps concurrent requests within the caps: each one holds the most
// that it could use until its real usage is known.
type budget struct {
	tokenCap int
	costCap  float64

	mu       sync.Mutex
	spent    Usage
	held     map[*Usage]bool
	released chan struct{} // closed and replaced when a hold ends
}

func newBudget(tokenCap int, costCap float64) *budget {
	return &budget{tokenCap: tokenCap, costCap: costCap, held: map[*Usage]bool{}, released: make(chan struct{})}
}

// hold sets worst aside, waiting while only other holds are in the way. The
// caller must call release once, with what the request used.
func (b *budget) hold(ctx context.Context, worst Usage) (release func(Usage), err error) {
	for ctx.Err() == nil {
		b.mu.Lock()
		alone := b.spent.Plus(worst)
		together := alone
		for other := range b.held {
			together = together.Plus(*other)
		}
		fits := b.check(together) == nil
		if fits {
			b.held[&worst] = true
		}
		released := b.released
		b.mu.Unlock()

		if fits {
			return func(used Usage) { b.release(&worst, used) }, nil
		}
		if err := b.check(alone); err != nil {
			return nil, err
		}
		select {
		case <-released:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (b *budget) release(hold *Usage, used Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.held, hold)
	b.spent = b.spent.Plus(used)
	close(b.released)
	b.released = make(chan struct{})
}

func (b *budget) check(u Usage) error {
	switch {
	case b.tokenCap > 0 && u.Tokens() > b.tokenCap:
		return problem.Unavailable("model_cap", "%w: the next request could bring the total to %d tokens, over %d", ErrCap, u.Tokens(), b.tokenCap).
			WithHint("raise token_cap in your settings, or set ANNALS_MODEL_TOKEN_CAP")
	case b.costCap > 0 && u.Cost > b.costCap:
		return problem.Unavailable("model_cap", "%w: the next request could bring the cost to %.4f, over %g", ErrCap, u.Cost, b.costCap).
			WithHint("raise cost_cap in your settings, or set ANNALS_MODEL_COST_CAP")
	}
	return nil
}

// allows reports whether the caps leave room for a request, once those under way have ended.
func (b *budget) allows(worst Usage) bool { return b.check(b.total().Plus(worst)) == nil }

func (b *budget) total() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}
