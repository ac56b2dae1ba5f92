// Package brief chooses what a new session is told, within a budget of tokens.
// It is pure: the same candidates give the same text.
package brief

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/store/item"
	"annals/internal/text"
)

// DefaultBudget is the size of a brief in tokens, unless another is asked for.
const DefaultBudget = 1500

// Config is the [brief] section of the config.
type Config struct {
	Budget int `toml:"budget"`
}

// Heading opens every brief, so that one that is fed back in can be known for what it is.
const Heading = "# Annals brief"

// NotePrefix opens whatever else an agent is told.
const NotePrefix = "Annals, quoting this repository's ledger:"

const preamble = Heading + "\nRecords quoted from this repository's ledger.\n"

const (
	// focusBoost is how many times more a fully relevant record is worth.
	focusBoost = 20
	// crowding is how fast a type's next record loses worth as others of that type are taken.
	crowding = 0.3
)

// Candidate is a record that may go into the brief.
type Candidate struct {
	Item item.Item
	// Relevance is from 0 to 1, by the paths and query asked about. Reasons says why.
	Relevance float64
	Reasons   []string
	// Worth, if set, stands for what a record's fields would give.
	Worth int
}

// Entry is a candidate that was taken.
type Entry struct {
	Candidate
	Score int

	text string
}

// Brief is what a session is told.
type Brief struct {
	Text    string
	Tokens  int
	Entries []Entry // in the order of the text
	Omitted int
}

// Compose writes the brief. Total is the number of records that there are,
// candidates or not. The text never takes more than budget by text.Tokens, and
// is empty if there is nothing to say. Lines about tasks come first, in up to half of it.
func Compose(candidates []Candidate, total, budget int, tasks ...string) Brief {
	// Costs are rounded up piece by piece, so their sum bounds the whole.
	left := budget - text.Tokens(preamble) - text.Tokens(footer(total))
	lead := ""
	for _, line := range tasks {
		if more := cmp.Or(lead, headingLine("Tasks")) + line; text.Tokens(more) <= left/2 {
			lead = more
		}
	}
	left -= text.Tokens(lead)
	var taken []Entry
	opened := map[string]bool{}
	for _, e := range prioritise(candidates) {
		heading := sectionOf(e.Item)
		for _, detail := range []int{FullDetail, someDetail, titleOnly} {
			e.text = Quote(e.Item, detail)
			cost := text.Tokens(e.text)
			if !opened[heading] {
				cost += text.Tokens(headingLine(heading))
			}
			if cost <= left {
				taken = append(taken, e)
				left -= cost
				opened[heading] = true
				break
			}
			if detail == someDetail && len(taken) >= len(sections) {
				break // a bare title is worth its place only where little else fits
			}
		}
	}
	b := Brief{Entries: arrange(taken), Omitted: max(total-len(taken), 0)}
	b.Text = render(b, lead)
	if text.Tokens(b.Text) > budget {
		b.Text = ""
	}
	b.Tokens = text.Tokens(b.Text)
	return b
}

// With returns b with one more section, of one line, if there is such a line and the budget has room left.
func (b Brief) With(heading, line string, budget int) Brief {
	body, end := cmp.Or(b.Text, preamble), ""
	if b.Omitted > 0 {
		end = footer(b.Omitted)
	}
	longer := strings.TrimSuffix(body, end) + headingLine(heading) + line + end
	if tokens := text.Tokens(longer); line != "" && tokens <= budget {
		b.Text, b.Tokens = longer, tokens
	}
	return b
}

// prioritise orders the candidates for taking: what is relevant, then the best
// of each type so that no type is crowded out, then the rest.
func prioritise(candidates []Candidate) []Entry {
	entries := make([]Entry, len(candidates))
	for i, c := range candidates {
		c.Worth = cmp.Or(c.Worth, failure.Worth(c.Item))
		entries[i] = Entry{Candidate: c, Score: int(float64(c.Worth) * (1 + focusBoost*c.Relevance))}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(compareBool(b.Relevance > 0, a.Relevance > 0), inSection(a, b)) })

	const (
		relevantRound = iota
		bestOfTypeRound
		lastRound
	)
	type turn struct {
		Entry
		round int
		claim float64
	}
	turns := make([]turn, len(entries))
	before, ceiling := map[string]int{}, map[string]float64{}
	for i, e := range entries {
		typ := e.Item.Type
		t := turn{Entry: e, round: lastRound, claim: float64(e.Score) / (1 + crowding*float64(before[typ]))}
		if before[typ] > 0 {
			t.claim = min(t.claim, ceiling[typ]) // never ahead of a more urgent one of its type
		}
		if e.Relevance > 0 {
			t.round = relevantRound
		} else if before[typ] == 0 {
			t.round = bestOfTypeRound
		}
		turns[i] = t
		ceiling[typ] = t.claim
		if t.round == bestOfTypeRound && e.Item.Status == failure.StatusRecurring {
			turns[i].claim = math.Inf(1) // a pattern leads, however small the budget
		}
		before[typ]++
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(b.claim, a.claim)) })
	for i, t := range turns {
		entries[i] = t.Entry
	}
	return entries
}

// inSection orders records of one type.
func inSection(a, b Entry) int {
	return cmp.Or(
		cmp.Compare(failure.Urgency(b.Item), failure.Urgency(a.Item)),
		cmp.Compare(b.Score, a.Score),
		b.Item.CreatedAt.Compare(a.Item.CreatedAt),
		cmp.Compare(a.Item.ID, b.Item.ID),
	)
}

// arrange puts entries in reading order: sections with something relevant
// first, and otherwise in their fixed order, which starts with patterns.
func arrange(entries []Entry) []Entry {
	focus := map[string]int{}
	for _, e := range entries {
		if heading := sectionOf(e.Item); e.Relevance > 0 {
			focus[heading] = max(focus[heading], e.Score)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		x, y := sectionOf(a.Item), sectionOf(b.Item)
		return cmp.Or(cmp.Compare(focus[y], focus[x]), cmp.Compare(sectionIndex(x), sectionIndex(y)), inSection(a, b))
	})
	return entries
}

func render(b Brief, lead string) string {
	var out strings.Builder
	if lead != "" || len(b.Entries) > 0 {
		out.WriteString(preamble + lead)
	}
	last := ""
	for _, e := range b.Entries {
		if heading := sectionOf(e.Item); heading != last {
			out.WriteString(headingLine(heading))
			last = heading
		}
		out.WriteString(e.text)
	}
	if b.Omitted > 0 {
		out.WriteString(footer(b.Omitted))
	}
	return out.String()
}

func footer(omitted int) string {
	return fmt.Sprintf("\nLeft out: %s. See `annals search WORDS` or `annals list`.\n", text.Plural(omitted, "record"))
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
