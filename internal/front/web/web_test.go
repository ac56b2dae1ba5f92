package web

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	g "maragu.dev/gomponents"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/knowledge/passage"
	"annals/internal/problem"
	"annals/internal/testenv"
	"annals/internal/text"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// pages is the site of a new repository with no commit, as a browser without script meets it.
type pages struct {
	*testing.T
	dir string
	mux *http.ServeMux
}

func newPages(t *testing.T) pages {
	p := pages{t, testenv.Repo(t), http.NewServeMux()}
	Mount(p.mux, app.Caller{Transport: app.HTTP, Dir: p.dir, MayRunStored: true}, registry.All(), func(*problem.Error) int { return http.StatusBadRequest })
	p.post(t.Context(), "init", "agents=none")
	return p
}

func (p pages) send(ctx context.Context, capability, form string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequestWithContext(ctx, http.MethodPost, "/do/"+capability, strings.NewReader(form)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	p.mux.ServeHTTP(w, r)
	return w
}

// post sends a form, and returns the page that it leads to.
func (p pages) post(ctx context.Context, capability, form string) string {
	p.Helper()
	w := p.send(ctx, capability, form)
	if w.Code != http.StatusSeeOther {
		p.Fatalf("%s: status %d: %s", capability, w.Code, w.Body)
	}
	return w.Header().Get("Location")
}

func (p pages) get(page string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	p.mux.ServeHTTP(w, httptest.NewRequestWithContext(p.Context(), http.MethodGet, page, nil))
	return w
}

func (p pages) shows(page string, status int, texts ...string) {
	p.Helper()
	w := p.get(page)
	for _, text := range texts {
		if w.Code != status || !strings.Contains(html.UnescapeString(w.Body.String()), text) {
			p.Errorf("%s: want status %d and %q, got %d and %.3000s", page, status, text, w.Code, w.Body)
		}
	}
}

func TestOddFilesKeepTheirTree(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for name, content := range map[string]string{"empty": "", "binary": "a\x00b", "crlf.py": "first\r\nsecond\r\n", "héllo 世界": "é\n", "gone": "x\n", "services/billing/main": "deep\n"} {
		testenv.Write(t, p.dir, name, content)
	}
	testenv.Git(t, p.dir, "add", "gone")
	if err := os.Remove(filepath.Join(p.dir, "gone")); err != nil {
		t.Fatal(err)
	}
	const neighbour = `href="/why/crlf.py"`
	p.shows("/why/empty", 200, "This file is empty", neighbour)
	p.shows("/why/crlf.py", 200, "<code>second</code>", "not committed")
	p.shows("/why/"+url.PathEscape("héllo 世界"), 200, "<code>é</code>")
	p.shows("/why/services/billing/main", 200, "<code>deep</code>")
	p.shows("/why/binary", 400, "is binary", neighbour)
	p.shows("/why/gone", 400, "renamed or deleted", neighbour)
}

func TestLargeFolderComesInParts(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for i := range filesAtOnce + 1 {
		testenv.Write(t, p.dir, fmt.Sprintf("many/%03d", i), "x\n")
	}
	p.shows("/why/many", 200, `href="/why/many/299"`, `href="/why/many?cursor=300"`)
	p.shows("/why/many?cursor=300", 200, `href="/why/many/300?cursor=300"`, `href="/why/many?cursor=0"`)
	p.shows("/why/many/300?cursor=300", 200, `href="/why/many/300?cursor=300" title="300" aria-current`)
}

func TestLeavingThePageDoesNotStopAnIngestion(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	testenv.Write(t, p.dir, "docs/spec.md", "# Spec\n\n## Requirements\n\n- Invoices must name the seller.\n")
	left, leave := context.WithCancel(t.Context())
	leave()
	p.shows(p.post(left, "ingest", "_next=/knowledge"), 200, "1 new atom", "Invoices must name the seller.")
	p.shows("/knowledge?entity=nobody", 400, "No entity is called", `name="entity" value="nobody"`)
}

// itemOf returns the id of the item that a page shows.
func itemOf(page string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(page, "/items/"), "?")
	return id
}

func TestBoxThatWasShownEmptyChangesNothing(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	id := "id=" + itemOf(p.post(t.Context(), "add", "type=question&title=When&fields.asked=Which+day"))
	p.post(t.Context(), "answer", id+"&text=Monday")
	page := p.post(t.Context(), "amend", id+"&_status=open&title=Which+weekday&_was.title=When&fields.answer=&_was.fields.answer=")
	p.shows(page, 200, "Which weekday", `<span class="kept">Monday`)
}

func TestFormThatIsSentTwiceActsOnce(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	id := itemOf(p.post(t.Context(), "add", "type=failure&title=Lost&fields.symptom=s&fields.trigger=t&fields.root_cause=r&fields.fix=f"))
	for _, note := range []string{"second", "third"} {
		p.post(t.Context(), "occurred", "id="+id+"&note="+note)
	}
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { p.send(t.Context(), "split", "id="+id+"&occurrence=2&title=Other") })
	}
	both.Wait()
	p.shows("/items/"+id, 200, "Seen 2 times")
}

func TestRefusedFormComesBackWithItsText(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	id := itemOf(p.post(t.Context(), "add", "type=question&title=When&fields.asked=Which+day"))
	p.post(t.Context(), "answer", "id="+id+"&text=Monday")
	w := p.send(t.Context(), "answer", "id="+id+"&_status=open&text=My+long+answer")
	for _, want := range []string{"has become answered", ">My long answer</textarea>", `name="_status" value="answered"`} {
		if w.Code == http.StatusSeeOther || !strings.Contains(w.Body.String(), want) {
			t.Errorf("want %q, got status %d and %s", want, w.Code, w.Body)
		}
	}
}

func TestRuleIsProvenWhereCommandsAreAllowed(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	id := itemOf(p.post(t.Context(), "add", "type=failure&title=Lost&fields.symptom=s&fields.trigger=t&fields.root_cause=r&fields.fix=f"))
	page := p.post(t.Context(), "distil", "id="+id+"&as=rule&why=w&forbid=push+-f")
	p.shows(page, 200, `action="/do/rule.prove"`)
	p.shows(p.post(t.Context(), "rule.prove", "id="+itemOf(page)+"&_status=unproven&matches=git+push+-f&allows=git+push"), 200, "Proven on", "It is now proven")
}

func TestAcceptingIsUndoneWithItsRecord(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for i, subject := range []string{"Add the shares", "Round the shares up"} {
		testenv.Write(t, p.dir, "refund.py", fmt.Sprintf("shares = round_shares(amount, mode=%d)\n", i))
		testenv.Commit(t, p.dir, subject)
	}
	testenv.Git(t, p.dir, "revert", "--no-edit", "HEAD")
	p.post(t.Context(), "rejected", "")
	tried := regexp.MustCompile(`/items/(\w+)`).FindStringSubmatch(p.get("/ledger?type=rejected").Body.String())[1]
	page := p.post(t.Context(), "accept", "id="+tried+"&_status=noticed")
	undo := regexp.MustCompile(`id="done".*name="event" value="(\w+)"`).FindStringSubmatch(p.get(page).Body.String())[1]
	p.shows(p.post(t.Context(), "undo", "id="+tried+"&event="+undo), 200, "Is it worth recording?")
	p.shows("/items/"+itemOf(page), 200, ">retracted<")
}

func TestMarkdownLetsNothingIn(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	_ = markdown("<b>x</b> ![i](https://other.test/i.png) [j](javascript:alert(1))\n\n<script>\ny\n</script>\n\n| a |\n|---|\n| *b* |").Render(&out)
	for _, unwanted := range []string{"<b>", "<img", `href="javascript`, "<script"} {
		if strings.Contains(out.String(), unwanted) {
			t.Errorf("%s is in %s", unwanted, &out)
		}
	}
	if !strings.Contains(out.String(), "&lt;script&gt;\ny") || !strings.Contains(out.String(), "<td><em>b</em></td>") {
		t.Errorf("got %s", &out)
	}
}

func TestLineBeforeAChange(t *testing.T) {
	t.Parallel()
	const unified = "@@ -1,2 +1,4 @@\n a\n+new 1\n+new 2\n b\n@@ -20,4 +22,4 @@\n c\n-old 1\n-old 2\n+other 1\n+other 2\n d\n"
	for sought, want := range map[string]int{"new 2": 1, "other 1": 21, "other 2": 22, "absent": 2} {
		if got := lineBefore(unified, sought); got != want {
			t.Errorf("%s: got %d, want %d", sought, got, want)
		}
	}
	if got := lineBefore(strings.Replace(unified, "+other 2", "+", 1), ""); got != 2 {
		t.Errorf("with no text it is line %d, want that of the first change", got)
	}
}

func TestFormsLeadOnlyToThisSite(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for next, want := range map[string]string{"/gate?status=done": "/gate?status=done", "//other.test": "/", `/\other.test`: "/", "http://other.test": "/"} {
		if got := p.post(t.Context(), "save", "_next="+url.QueryEscape(next)); strings.TrimRight(regexp.MustCompile(`done=\w+&?`).ReplaceAllString(got, ""), "?") != want {
			t.Errorf("%s leads to %s, want %s", next, got, want)
		}
	}
}

func TestFileThatIsGoneShowsItsHistory(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	p.shows("/commits", 200, "No commit has changed it")
	testenv.Write(t, p.dir, "lib/old.py", "x = 1\n")
	testenv.Commit(t, p.dir, "Add the old way")
	testenv.Git(t, p.dir, "rm", "--quiet", "lib/old.py")
	testenv.Commit(t, p.dir, "Drop the old way")
	p.shows("/why/lib/old.py", 200, "not here now", "Add the old way", "Drop the old way")
	p.shows("/why/lib/never.py", 400, "There are no lines to show")
}

func rendered(node g.Node) string {
	var out strings.Builder
	_ = node.Render(&out)
	return out.String()
}

func TestDiffMarksTheWordsThatChanged(t *testing.T) {
	t.Parallel()
	for unified, want := range map[string][]string{
		"@@ -1 +1 @@\n-total = price(net, 19)\n+total = price(gross, 19)\n":    {"net", "gross"},
		"@@ -1 +1 @@\n-the name is café here\n+the name is cafè here\n":        {"café", "cafè"},
		"@@ -1 +1 @@\n-return nothing\n+a = something(else)\n":                 nil,
		"@@ -1 +1,2 @@\n-total = price(a)\n+total = price(b)\n+print(total)\n": nil,
	} {
		var got []string
		for _, match := range regexp.MustCompile(`<mark>(.*?)</mark>`).FindAllStringSubmatch(rendered(diff("a.py", unified, "")), -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q marks %q, want %q", unified, got, want)
		}
	}
}

func TestCommitMessageKeepsWhatWasLaidOut(t *testing.T) {
	t.Parallel()
	const long = "This line is long enough to have been wrapped by an editor"
	for body, want := range map[string]string{
		long + "\nand goes on.":                      "<p>This",
		long + "\nCo-Authored-By: Kim":               `<p class="kept">`,
		long + "\n1. First":                          `<p class="kept">`,
		long + "\nLoadBlob-8    11.6ms    (p=0.393)": "<pre",
	} {
		if got := rendered(commitMessage(body)); !strings.Contains(got, want) {
			t.Errorf("%q became %s, want %s", body, got, want)
		}
	}
}

func TestExcerptIsPlainAndBeginsNearTheMatch(t *testing.T) {
	t.Parallel()
	got := rendered(excerpt("## Notes\n\n"+strings.Repeat("filler ", 100)+"**Refunds** are `whole` ┌──┐ cents", text.SetOf("refund")))
	if !strings.Contains(got, ">… filler") || !strings.Contains(got, "<mark>Refunds</mark> are whole cents") {
		t.Errorf("got %s", got)
	}
}

func TestBoardDoesNotWarnOfItsEmptyColumns(t *testing.T) {
	t.Parallel()
	if page := newPages(t).get("/gate").Body.String(); strings.Contains(page, "nothing has the status") {
		t.Errorf("got %s", page)
	}
}

func TestSlowAnswerIsWaitedForOnlyOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var slow slowAnswers
		waited := func() time.Duration {
			began := time.Now()
			slow.get("count", began.Add(time.Second), func() app.Answer {
				time.Sleep(time.Minute)
				return app.Answer{}
			})
			return time.Since(began)
		}
		if first, second := waited(), waited(); first != time.Second || second != 0 {
			t.Errorf("it waited %v, and then %v", first, second)
		}
		time.Sleep(time.Minute)
	})
}

func TestLedgerFindsOnlyRecords(t *testing.T) {
	p := newPages(t)
	testenv.Write(t, p.dir, "README.md", "# Shop\n\nReceipts are printed on paper.\n")
	p.post(t.Context(), "add", "type=question&title=Who+keeps+receipts&fields.asked=Who")
	p.shows("/search?q=receipts", http.StatusOK, "2 results", "Who keeps receipts", "README.md")
	p.shows("/ledger?q=receipts", http.StatusOK, "Who keeps receipts", `href="/search?q=receipts"`)
	if page := p.get("/ledger?q=receipts").Body.String(); strings.Contains(page, "README.md") {
		t.Errorf("a document is among the records: %s", page)
	}
}

func TestOnlyMarkdownIsShownAsMarkdown(t *testing.T) {
	p := newPages(t)
	testenv.Write(t, p.dir, "guide.rst", "Receipts\n========\n\nThey are *printed*.\n")
	testenv.Write(t, p.dir, "notes.md", "# Invoices\n\nThey are *posted*.\n")
	for query, want := range map[string]string{"printed": "They are *printed*.", "posted": "<em>posted</em>"} {
		found := regexp.MustCompile(`/items/\w+`).FindString(p.get("/search?q=" + query).Body.String())
		p.shows(found, http.StatusOK, want)
	}
}

func TestCommandsInAViewLeadToPages(t *testing.T) {
	for command, want := range map[string]string{
		"annals view summary":                       `href="/knowledge/views/summary"`,
		"annals list --type requirement":            `href="/ledger?type=requirement"`,
		"annals list --type atom --status proposed": `href="/ledger?status=proposed&amp;type=atom"`,
		"annals list --type atom --kind risk":       "<code>",
		"annals ingest":                             "<code>",
	} {
		if got := rendered(withPages("see `" + command + "`")); !strings.Contains(got, want) {
			t.Errorf("%s is shown as %s, want %s", command, got, want)
		}
	}
}

func TestExcerptLeavesOutRulesAndFences(t *testing.T) {
	got := rendered(excerpt("+-----+-----+\n| size ## a - b ```go |\n+=====+=====+", nil))
	if !strings.Contains(got, ">size a - b <") {
		t.Errorf("the excerpt is %s", got)
	}
}

func TestFilesOfOneNameAreToldApart(t *testing.T) {
	files := []string{"a/main.go", "b/main.go", "b/util.go"}
	if one, other := shortName(files[0], files), shortName(files[2], files); one != "a/main.go" || other != "util.go" {
		t.Errorf("they are called %q and %q", one, other)
	}
}

func TestCandidateShowsItsCommit(t *testing.T) {
	p := newPages(t)
	testenv.Write(t, p.dir, "share.go", "package shop\n\nfunc share(a, total int) int {\n\treturn a / total\n}\n")
	testenv.Commit(t, p.dir, "Share out refunds")
	testenv.Write(t, p.dir, "share.go", "package shop\n\nfunc share(a, total int) int {\n\treturn a / max(total, 1)\n}\n")
	testenv.Commit(t, p.dir, "Fix the crash when the total is zero\n\nA free order has no total.")
	p.post(t.Context(), "learn", "")
	found := regexp.MustCompile(`/items/\w+`).FindString(p.get("/ledger?type=candidate").Body.String())
	p.shows(found, http.StatusOK, "Is it worth recording?", "A free order has no total.", `class="line added"`, "noticed</strong> by Annals")
}

func TestWarmingUpIndexesTheDocuments(t *testing.T) {
	p := newPages(t)
	testenv.Write(t, p.dir, "README.md", "# Shop\n\nReceipts are printed on paper.\n")
	WarmUp(t.Context(), app.Caller{Transport: app.HTTP, Dir: p.dir}, registry.All())
	if _, err := os.Stat(filepath.Join(p.dir, ".git", "annals", passage.File)); err != nil {
		t.Error(err)
	}
}

func TestGraphIsDrawnOnlyIfItFits(t *testing.T) {
	if dependencyGraph("Refunds", []string{"Checkout"}, []string{"Ledger"}) == nil {
		t.Error("three short names were not drawn")
	}
	if dependencyGraph("Refunds", nil, []string{"example.com/a/module/with/a/long/path"}) != nil {
		t.Error("a name was drawn that does not fit its box")
	}
}
