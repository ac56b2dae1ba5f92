package memory_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"annals/internal/memory"
	"annals/internal/memory/exchange"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/testenv"
	"annals/internal/text"
)

// These tests measure recall and search on public data that lies beside the
// checkout. Run them with -v to see the figures.

func readSharedRows[T any](t *testing.T, name string) (rows []T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a measurement, which -short leaves out")
	}
	f, err := os.Open(testenv.SharedData(t, name))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for decoder := json.NewDecoder(f); decoder.More(); {
		var row T
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestQualityOfRecallAcrossJavaVersions(t *testing.T) {
	type pair struct {
		Project, Test, Java7, Java8 string
		Bug                         json.Number
	}
	pairs := readSharedRows[pair](t, "defects4j/pairs.jsonl")
	ledgers := map[string]memory.Memory{}
	ids := make([]event.ItemID, len(pairs))
	bugsOf := map[string][]json.Number{}
	for i, p := range pairs {
		if _, ok := ledgers[p.Project]; !ok {
			ledgers[p.Project] = memory.New(emptyLedger(t))
		}
		m := ledgers[p.Project]
		seen, _ := m.Parse(p.Java7)
		fields := map[string]string{"symptom": "it failed", "trigger": "a test run", "root_cause": "a bug", "fix": fmt.Sprint("fix ", p.Bug)}
		added, err := m.Add(t.Context(), memory.Report{Content: item.Content{Type: record.Failure, Title: p.Test, Fields: fields}, Seen: seen})
		if err != nil {
			t.Fatal(err)
		}
		ids[i] = added.Item.ID
		bugsOf[p.Project+string(ids[i])] = append(bugsOf[p.Project+string(ids[i])], p.Bug)
	}

	exact, found, shared, strangers := 0, 0, 0, 0
	for i, p := range pairs {
		recalled, err := ledgers[p.Project].Recall(t.Context(), p.Java8)
		if err != nil || len(recalled) != 1 {
			t.Fatalf("%s: %d failures, error %v", p.Test, len(recalled), err)
		}
		for _, k := range recalled[0].Known {
			switch {
			case k.Item.ID == ids[i] && k.Match == memory.MatchExact:
				exact, found = exact+1, found+1
			case k.Item.ID == ids[i]:
				found++
			case !slices.Contains(bugsOf[p.Project+string(k.Item.ID)], p.Bug):
				strangers++
			}
		}
		if slices.ContainsFunc(bugsOf[p.Project+string(ids[i])], func(bug json.Number) bool { return bug != p.Bug }) {
			shared++
		}
	}
	n := len(pairs)
	t.Logf("of %d: %d exact, %d at least similar, %d share a record with another bug; %d other bugs offered as similar", n, exact, found, shared, strangers)
	if exact*100 < n*98 || (n-found)*1000 > n*5 || shared*100 > n*3 {
		t.Error("want 98% exact, all but 0.5% at least similar, and at most 3% shared")
	}
}

func TestQualityOfSearchForDuplicateReports(t *testing.T) {
	type report struct {
		ID          int
		Title, Text string
	}
	reports := readSharedRows[report](t, "gitbugs/reports.jsonl")
	slices.SortFunc(reports, func(a, b report) int { return a.ID - b.ID })
	f, err := os.Open(testenv.SharedData(t, "gitbugs/duplicates.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	links, err := csv.NewReader(f).ReadAll()
	if err != nil {
		t.Fatal(err)
	}

	// The ledger grows as the tracker did, and each later report is a query against what came before it.
	s := emptyLedger(t)
	var batch exchange.Batch
	hits, reciprocal := 0, 0.0
	for _, r := range reports {
		id := strconv.Itoa(r.ID)
		for _, link := range links {
			if link[0] != id {
				continue
			}
			if result, err := memory.New(s).Import(t.Context(), batch); err != nil || len(result.Faults) > 0 {
				t.Fatal(result.Faults, err)
			}
			batch.Rows = nil
			earlier, err := s.Find(t.Context(), link[1])
			if err != nil {
				t.Fatal(err)
			}
			top, _, err := s.Index.Search(t.Context(), index.Query{Terms: text.Query(r.Title + "\n" + r.Text), Window: index.Window{Limit: 10}})
			if err != nil {
				t.Fatal(err)
			}
			if at := slices.IndexFunc(top, func(h index.Hit) bool { return h.ID == earlier.Item.ID }); at >= 0 {
				hits, reciprocal = hits+1, reciprocal+1/float64(at+1)
			}
		}
		batch.Rows = append(batch.Rows, exchange.Row{ID: id, Type: record.Surprise, Title: r.Title, Fields: map[string]string{
			"behavior": r.Text + ".", "misleading_symptom": item.Unknown, "why": item.Unknown,
		}})
	}
	t.Logf("%d of %d in the top ten; mean reciprocal rank %.3f", hits, len(links)-1, reciprocal/float64(len(links)-1))
	if hits < 51 {
		t.Error("want at least 51")
	}
}
