package knowledge_test

import (
	"strings"
	"testing"

	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/compare"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/extract"
	"annals/internal/llm/llmtest"
	"annals/internal/testenv"
)

const (
	keep  = "Invoices must be kept for seven years after they are issued."
	purge = "A nightly job purges all invoices that were issued over ninety days ago."
)

func specified(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := testenv.Repo(t)
	for name, statement := range files {
		testenv.Write(t, dir, name, "# Billing\n\n## Requirements of "+name+"\n\n"+statement+"\n")
	}
	return dir
}

func TestAModelJudgesOnceAndAConfirmedLoserReopens(t *testing.T) {
	model := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		if strings.HasPrefix(r.System, compare.Instructions) {
			return llmtest.JSON(map[string]any{"findings": []compare.Finding{{Other: "a", Relation: compare.Conflict, Quote: keep, OtherQuote: purge, Why: "too soon"}}})
		}
		said := []any{}
		if strings.Contains(r.User, "<chunk>") && strings.Contains(r.User, keep) {
			said = append(said, map[string]any{
				"kind": "requirement", "quote": keep, "body": keep, "status": "active", "severity": "none", "entities": []string{}, "confidence": 0.9, "feature": "Retention",
			})
		}
		return llmtest.JSON(map[string]any{"atoms": said})
	})
	o := knowledge.Options{Extractor: extract.ByModel, Client: model.Client(t), Progress: func(string) {}}
	k, account := ingested(t, specified(t, map[string]string{"spec.md": keep, "ops.md": purge}), o)
	found := listed(t, k, contradiction.Type)
	if len(found) != 1 || account.Counts.Contradictions != 1 {
		t.Fatalf("%d contradictions, and %+v", len(found), account)
	}
	asked := len(model.Requests())
	_, err := k.Ingest(t.Context(), o)
	check(t, err)
	if len(model.Requests()) != asked {
		t.Errorf("a second ingestion made %d more requests", len(model.Requests())-asked)
	}
	for _, it := range listed(t, k, atom.Type) {
		if f := atom.FactsOf(it); f.Body == keep && (f.Domain != "Retention" || !f.Has(atom.TagFeature)) {
			t.Errorf("its feature was lost: %+v", f.Statement)
		}
	}

	id, loser := string(found[0].ID), contradiction.FactsOf(found[0]).B
	_, err = k.Review(t.Context(), knowledge.Review{Action: atom.Resolve, Names: []string{id}, Keep: "a", Why: "the law"}, nil)
	check(t, err)
	if losses, err := k.Lost(t.Context(), loser); err != nil || len(losses) != 1 || losses[0].Why != "the law" {
		t.Errorf("it lost %+v, %v", losses, err)
	}
	_, err = k.Review(t.Context(), knowledge.Review{Action: atom.Confirm, Names: []string{string(loser)}}, nil)
	check(t, err)
	if again := listed(t, k, contradiction.Type)[0]; again.Status != contradiction.Open {
		t.Errorf("after its loser was confirmed, it is %s", again.Status)
	}
}

func TestAJudgeMergesOnlyWhatHasTheSameNumbers(t *testing.T) {
	for other, merged := range map[string]int{
		"Staff must be able to reprint invoices for 30 days.":            1,
		"Staff must be able to reprint invoices for up to 90 days more.": 0,
	} {
		k, _ := ingested(t, specified(t, map[string]string{"a.md": "For 30 days, a second print of invoices must be open to staff.", "b.md": other}), knowledge.Options{})
		batch, err := k.Next(t.Context(), 10_000, true, nil)
		check(t, err)
		if len(batch.Comparisons) != 1 {
			t.Fatalf("the comparisons are %+v", batch.Comparisons)
		}
		c := batch.Comparisons[0]
		_, verdicts, err := k.Submit(t.Context(), nil, []compare.Answer{{ID: c.ID, Findings: []compare.Finding{
			{Other: "a", Relation: compare.Same, Quote: c.Statement.Text, OtherQuote: c.Others[0].Text},
		}}})
		check(t, err)
		got := 0
		for _, it := range listed(t, k, atom.Type) {
			if it.Status == atom.Merged {
				got++
			}
		}
		if got != merged || (verdicts[0].Reason == "") != (merged == 1) {
			t.Errorf("%q: %d merged, %+v", other, got, verdicts)
		}
	}
}

func TestWorkThatIsVisiblyDoneIsNoTask(t *testing.T) {
	const plan = "# Tasks\n\n- [ ] Create src/cart.go with the cart's totals\n- [ ] Create the tax tables in src/tax.go\n" +
		"- [ ] Create the receipt printer in src/print.go\n- [ ] Add a discount for returning customers\n"
	for files, open := range map[string]int{"": 4, "cart": 3, "cart tax print": 0} {
		dir := testenv.Repo(t)
		testenv.Write(t, dir, "specs/001-cart/tasks.md", plan)
		for name := range strings.FieldsSeq(files) {
			testenv.Write(t, dir, "src/"+name+".go", "package src\n")
		}
		k, _ := ingested(t, dir, knowledge.Options{})
		if got := listed(t, k, atom.Type); len(got) != open {
			t.Errorf("with %q, %d tasks are open, want %d", files, len(got), open)
		}
	}
}

func TestAnAgentIsInvitedUntilItHasRead(t *testing.T) {
	k, _ := ingested(t, specified(t, map[string]string{"a.md": keep, "b.md": purge, "c.md": purge + keep, "d.md": keep + purge}), knowledge.Options{})
	survey, err := k.Survey(t.Context())
	if err != nil || !strings.Contains(survey.Invitation(), "about 1,000 tokens") {
		t.Errorf("%+v: %q, %v", survey, survey.Invitation(), err)
	}
	batch, err := k.Next(t.Context(), 100_000, false, func(string) {})
	check(t, err)
	var replies []knowledge.Reply
	for _, c := range batch.Chunks {
		replies = append(replies, knowledge.Reply{Chunk: c.ID})
	}
	_, _, err = k.Submit(t.Context(), replies, nil)
	check(t, err)
	if survey, err = k.Survey(t.Context()); err != nil || survey.Invitation() != "" {
		t.Errorf("after the reading: %+v, %v", survey, err)
	}
}

func TestAnIngestionThatGotNothingFails(t *testing.T) {
	k, _ := ingested(t, specified(t, map[string]string{"a.md": keep}), knowledge.Options{})
	client := llmtest.New(t, llmtest.Reply{CutOff: true}).Client(t)
	_, err := k.Ingest(t.Context(), knowledge.Options{Extractor: extract.ByModel, Client: client, Progress: func(string) {}})
	if err == nil || !strings.Contains(err.Error(), "answer cut off") {
		t.Errorf("got %v", err)
	}
}
