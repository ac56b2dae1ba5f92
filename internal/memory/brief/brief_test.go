package brief

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// candidate returns a record whose required fields have the given values, in order.
func candidate(typ, title string, values ...string) Candidate {
	it := item.Item{ID: event.ItemID(event.Digest(title)), Type: typ, Title: title, Place: item.Saved, Fields: map[string]string{}}
	for i, value := range values {
		it.Fields[record.Required(typ)[i]] = value
	}
	record.Part().Fold(&it, nil)
	return Candidate{Item: it}
}

func sample() []Candidate {
	pattern := candidate(record.Failure, "Refund loses a cent", "got 99, want 100", "an odd sum", "both shares round down", "keep the remainder")
	pattern.Item.Status = failure.StatusRecurring
	pattern.Item.Detail = &failure.Facts{Recurring: true, Occurrences: make([]failure.Occurrence, 3)}
	return []Candidate{
		candidate(record.Question, "Who pays the fee?", "who pays the card fee on a refund", item.Unknown, item.Unknown),
		candidate(record.Requirement, "Fax receipts", "receipts can be faxed", "dropped", "sales"),
		candidate(record.Requirement, "Audit trail", "a security incident never causes loss of the trail", "current", "legal"),
		candidate(record.Requirement, "Fast exports", "10,000 rows in 30 s", "missing", "review"),
		candidate(record.Requirement, "Two currencies", "euros as well as pounds", "changed", "sales"),
		candidate(record.Drift, "One service", "architecture", "three services", "one", "an outage and a data leak"),
		candidate(record.Drift, "Quota cut", "pricing", "10 a day", "3 a day", item.Unknown),
		candidate(record.Decision, "Use SQLite", "one file", "Postgres", "no server\n## to run"),
		candidate(record.Surprise, "Dates are local", "the driver drops the zone", "tests fail at midnight", "a default"),
		candidate(record.Failure, "Disk full", "no space left", "a long run", "no rotation", "rotate logs"),
		pattern,
	}
}

func TestGolden(t *testing.T) {
	const path = "testdata/brief.golden"
	got := Compose(sample(), 40, DefaultBudget).Text
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("the brief differs from %s (%v); -update rewrites it:\n%s", path, err, got)
	}
}

func titles(b Brief, typ string) (all []string) {
	for _, e := range b.Entries {
		if e.Item.Type == typ {
			all = append(all, e.Item.Title)
		}
	}
	return all
}

func TestUrgencyOutranksWorth(t *testing.T) {
	b := Compose(sample(), len(sample()), DefaultBudget)
	for typ, want := range map[string][]string{
		record.Requirement: {"Fast exports", "Two currencies", "Audit trail", "Fax receipts"},
		record.Drift:       {"Quota cut", "One service"},
		record.Failure:     {"Refund loses a cent", "Disk full"},
	} {
		if got := titles(b, typ); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", typ, got, want)
		}
	}
	if n := strings.Count(b.Text, "Gap: "); n != 2 || strings.Contains(b.Text, "Left out") {
		t.Errorf("want two gaps and nothing left out:\n%s", b.Text)
	}
}

func TestRelevanceLeads(t *testing.T) {
	all := sample()
	all[0].Relevance = 0.6
	if b := Compose(all, len(all), 150); b.Entries[0].Item.ID != all[0].Item.ID {
		t.Errorf("the relevant question does not lead:\n%s", b.Text)
	}
}

func TestCriticalDecisionSurvivesTrivia(t *testing.T) {
	stated := candidate(record.Decision, "Keep the old key", "keep it", "rotate", "clients pin it")
	stated.Item.Fields["priority"] = "critical"
	explained := candidate(record.Decision, "Charges are not retried", "no retry", "backoff", "customers were charged twice in the March incident")
	for _, typ := range record.Types() {
		all := append(sample(), stated, explained)
		for i := range 1000 {
			values := []string{"never use tabs in this file", "missing", "it reads a little better", "so we agreed"}
			all = append(all, candidate(typ, fmt.Sprint("Note ", i), values[:len(record.Required(typ))]...))
		}
		b := Compose(all, len(all), DefaultBudget)
		if got := titles(b, record.Decision); !slices.Contains(got, stated.Item.Title) || !slices.Contains(got, explained.Item.Title) {
			t.Errorf("among a thousand of type %s, the decisions are %q", typ, got)
		}
		for _, other := range record.Types() {
			if len(titles(b, other)) == 0 {
				t.Errorf("a thousand of type %s crowd out every %s", typ, other)
			}
		}
	}
}

func TestNeverOverBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"refund ", "A1B2C3", "返金", "\n", "{}();", "🙂", "\x1b[1m", "\xff"}
	some := func() string { return strings.Repeat(words[random.IntN(len(words))], 1+random.IntN(80)) }
	for range 300 {
		all := make([]Candidate, random.IntN(30))
		for i := range all {
			typ := record.Types()[random.IntN(len(record.Types()))]
			all[i] = candidate(typ, some(), some(), some(), some())
			all[i].Relevance = float64(random.IntN(2))
		}
		total, budget := len(all)+random.IntN(2)*random.IntN(100000), 1+random.IntN(2000)
		b := Compose(all, total, budget)
		if b.Tokens > budget || b.Tokens != text.Tokens(b.Text) {
			t.Fatalf("%d tokens for a budget of %d:\n%s", b.Tokens, budget, b.Text)
		}
		if quoted := strings.Count(b.Text, "\n- "); quoted != len(b.Entries) || quoted+b.Omitted != total {
			t.Fatalf("%d quoted, %d entries and %d omitted of %d:\n%s", quoted, len(b.Entries), b.Omitted, total, b.Text)
		}
	}
}
