package knowledge_test

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/llm/llmtest"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

const modelVariable = "ANNALS_TEST_MODEL"

var modelFolder string

func TestMain(m *testing.M) {
	modelFolder = os.Getenv(modelVariable) // before the environment is cleared
	testenv.Main(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ingested returns the knowledge of a repository after one ingestion, and the account of that.
func ingested(t *testing.T, dir string, o knowledge.Options) (*knowledge.Knowledge, *ingestion.Facts) {
	t.Helper()
	testenv.Write(t, dir, project.Dir+"/config.toml", "")
	p, err := project.Find(t.Context(), dir)
	check(t, err)
	s, err := store.Open(t.Context(), p, store.Options{Catalog: item.NewCatalog(knowledge.Parts()...), Actor: event.Actor{Kind: event.Agent}})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	k := knowledge.New(s, knowledge.Records{Types: []string{"decision"}, Statement: func(context.Context, item.Item) (string, error) { return "", nil }})
	o.Progress = func(string) {}
	account, err := k.Ingest(t.Context(), o)
	if err != nil && problem.From(err).Code != "no_answer" { // which a tiny model may bring about
		t.Fatal(err)
	}
	return k, ingestion.FactsOf(account)
}

func listed(t *testing.T, k *knowledge.Knowledge, typ string) []item.Item {
	t.Helper()
	l, err := k.List(t.Context(), knowledge.Filter{Type: typ}, index.Window{})
	check(t, err)
	return l.Items
}

func requireAtItsLines(t *testing.T, dir string, e atom.Evidence) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, e.Path))
	check(t, err)
	lines := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	if e.Stale || !strings.Contains(strings.Join(lines[e.Start-1:e.End], "\n"), e.Snippet) {
		t.Errorf("%s:%d-%d lacks %q", e.Path, e.Start, e.End, e.Snippet)
	}
}

func TestPublishedDecisionRecords(t *testing.T) {
	dir := testenv.Repo(t)
	check(t, os.CopyFS(dir, os.DirFS(testenv.SharedData(t, "adr"))))
	k, _ := ingested(t, dir, knowledge.Options{})
	decisions := map[string]item.Item{}
	for _, it := range listed(t, k, atom.Type) {
		for _, e := range atom.FactsOf(it).Evidence {
			if requireAtItsLines(t, dir, e); e.Decision == it.ID {
				decisions[e.Path] = it
			}
			if name := strings.ToLower(path.Base(e.Path)); strings.HasPrefix(name, "licen") || name == "adr-template.md" {
				t.Errorf("%s gave %q", e.Path, it.Title)
			}
		}
	}
	records, err := filepath.Glob(filepath.Join(dir, "*", "0*.md"))
	check(t, err)
	for _, record := range records {
		if name := filepath.ToSlash(record[len(dir)+1:]); decisions[name].ID == "" {
			t.Errorf("%s gave no decision", name)
		}
	}
	older, newer := decisions["govuk-aws/0004-dns-definitions-for-hosts-and-services.md"], decisions["govuk-aws/0015-dns-infrastructure.md"]
	if older.Status != atom.Superseded || !slices.Contains(older.Links, item.Link{Type: atom.SupersededBy, To: newer.ID}) {
		t.Errorf("the superseded record is %s, with the links %v", older.Status, older.Links)
	}
	if found := listed(t, k, contradiction.Type); len(found) > 1 {
		t.Errorf("%d contradictions, such as %s", len(found), found[0].Title)
	}
}

// A tiny model may find nothing that stands up. Whatever it says is accounted for, and what is kept is in the source.
func TestModelExtractorLive(t *testing.T) {
	t.Setenv(modelVariable, modelFolder)
	client := llmtest.LiveClient(t)
	dir := testenv.Repo(t)
	testenv.Write(t, dir, "spec.md", "# Gateway\n\nThe gateway must respond within 500 ms.\n")
	k, account := ingested(t, dir, knowledge.Options{Extractor: extract.ByModel, Client: client})
	t.Logf("%+v, rejected %v, %+v", account.Counts, account.Rejected, account.Usage)
	if account.Usage.OutputTokens == 0 || account.Usage.Estimated || account.Counts.Pending != account.Rejected["answer_cut_off"] {
		t.Error("the model gave no answer that could be read")
	}
	for _, it := range listed(t, k, atom.Type) {
		requireAtItsLines(t, dir, atom.FactsOf(it).Evidence[0])
	}
}
