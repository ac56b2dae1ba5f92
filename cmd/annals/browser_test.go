package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"annals/internal/front/demo"
	"annals/internal/store/item"
	"annals/internal/testenv"
)

// band selects the band that holds a text of the demo's file.
func (b tab) band(text string) string {
	return fmt.Sprintf(".band:has(#L%d)", lineOf(b.T, b.dir, text))
}

// openAt opens the demo's file with the band of a text picked.
func (b tab) openAt(text string) {
	b.Helper()
	b.open(fmt.Sprintf("/why/%s?line=%d", demo.File, lineOf(b.T, b.dir, text)))
}

// dims waits until the line with a text is drawn faint, or is not.
func (b tab) dims(text string, faint bool) {
	b.Helper()
	b.until(`(getComputedStyle(document.getElementById("L%d")).opacity < 0.6) === %t`, lineOf(b.T, b.dir, text), faint)
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	needPython(t)
	ctx := startBrowser(t)
	dir := filepath.Join(testenv.Dir(t), "shop")
	b := newTab(ctx, t, startDemo(t, keptDemo(t, dir)), dir)
	b.open("/ledger")
	b.sees("main", "needs the token", "annals serve")
	if all := b.complaints(); len(all) != 1 || !strings.Contains(all[0], "401") {
		t.Errorf("the console holds %q, want only the refusal", all)
	}
	b.open("/?token=" + b.web.token)
	b.until(`location.search === ""`)

	// The crawl comes last, so that it also meets what the others wrote.
	for _, c := range []struct {
		name string
		use  func(tab)
	}{
		{"bands", pickBands}, {"scrub", scrub}, {"keyboard", useKeyboard}, {"ask", askWhy}, {"fork", forkFromStep},
		{"contradiction", resolveContradiction}, {"merge", mergeContradiction}, {"record", addAndAmend},
		{"answer", answerQuestion}, {"read", readDocuments}, {"live", seeWriteLive}, {"markup", keepMarkupAsText}, {"crawl", crawl},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.T = t
			c.use(b)
			if all := b.complaints(); len(all) > 0 {
				t.Errorf("the console holds %q", all)
			}
		})
	}
}

func pickBands(b tab) {
	b.open("/why")
	b.click(`#tree a[href$="/` + demo.File + `"]`)
	b.sees("#panel", "Attempt", "INT-4812")
	for text, chain := range map[string][]string{
		"key=claim":      {"Tests-derived", "INT-4812", "Largest remainder", "test_no_tender_gets_more_than_its_share", "shares[card] += left"},
		"amount > total": {"Tests-derived", "INT-4826", "clamping would hide", "test_refund_stays_within_the_payment"},
		"tie_rank =":     {"Human edit", "Jonas Weber", "monthly reconcile break", "test_tie_goes_to_card"},
		"max(total, 1)":  {"Later fix", "INT-4790", "a total of zero"},
	} {
		b.click(b.band(text) + " .gutter")
		b.sees("#panel", chain...)
	}
	picked := eval[string](b, `document.querySelector("#panel h2").innerText`)
	b.do(chromedp.Reload()) // each has its own URL
	b.sees("#panel h2", picked)
}

func scrub(b tab) {
	b.openAt("key=claim")
	b.dims("key=claim", false)
	b.click(`.ticks a:has(.failed)`)
	b.sees("#step", "AssertionError")
	b.dims("def split", false)
	b.dims("key=claim", true)
	b.click(`.ticks a:has(.test)`)
	b.dims("key=claim", false)
	b.dims("tie_rank =", true)
	b.do(chromedp.NavigateBack())
	b.dims("key=claim", true)
}

func useKeyboard(b tab) {
	b.openAt("def split")
	b.press("j")
	b.sees("#panel", "INT-4826")
	b.press("k")
	b.sees("#panel", "INT-4812")
	b.press(kb.Tab)
	b.press(kb.Enter)
	b.sees("#panel", "INT-4826")
	b.until(`document.activeElement.matches(%q)`, b.band("amount > total")+" .gutter")

	b.openAt("key=claim")
	b.do(chromedp.Focus(chromedp.CSS("#scrub")))
	b.press(kb.Home)
	b.sees(".scrubber", "step 1 of")
	b.dims("def split", true)
	b.press(strings.Repeat(kb.ArrowRight, 4))
	b.sees(".scrubber", "step 5 of")
	b.dims("def split", false)
	b.dims("key=claim", true)
}

func askWhy(b tab) {
	b.openAt("key=claim")
	b.fill("#ask", "Why largest remainder?"+kb.Enter)
	b.sees("#answer", "within a cent")
	cited := eval[string](b, `document.querySelector("#answer a[href*='step=']").innerText`)
	b.click("#answer a[href*='step=']")
	b.sees("#step", "think", "Largest remainder keeps every tender")
	b.sees(".scrubber", cited+" of")
	b.dims("key=claim", true) // it was thought of, and not yet written

	b.fill("#ask", "What is the policy on passwords?"+kb.Enter)
	b.sees("#answer", "Nothing recorded")
}

func forkFromStep(b tab) {
	b.openAt("key=claim")
	b.click(`.ticks a:has(.failed)`)
	b.click("#step details:has(form) summary")
	b.fill("#step [name=instruction]", "Round half to even.")
	b.fill("#step [name=dir]", "../fork"+kb.Enter)
	b.sees("#main", "Forked", "step 6")
	source, err := os.ReadFile(filepath.Join(b.dir, "..", "fork", demo.File))
	if must(b.T, err); !strings.Contains(string(source), "shares[card] += left") {
		b.Errorf("the fork lacks the approach that was later dropped:\n%s", source)
	}
}

func resolveContradiction(b tab) {
	b.open("/knowledge/views/prd")
	b.sees(".document", "within 5 days", "within 14 days")
	b.click(`.tabs a[href$=contradictions]`)
	b.sees("#main", "within 5 days")
	card := eval[int](b, `[...document.querySelectorAll(".contradiction")].findIndex(c => c.innerText.includes("within 5 days"))`)
	css := fmt.Sprintf(":nth-child(%d of .contradiction)", card+1)
	side := eval[string](b, fmt.Sprintf(`document.querySelector(%q).innerText.includes("within 5 days") ? "a" : "b"`, css+" .side"))
	b.fill(css+" [name=why]", "Customers were promised it.")
	b.click(css + " button[value=" + side + "]")
	b.sees("#main", "resolved", "Customers were promised it.")
	b.click(`.tabs a[href$=prd]`)
	b.sees(".document", "within 5 days")
	b.until(`!document.body.innerText.includes("within 14 days")`)
}

func mergeContradiction(b tab) {
	const merged = "Refund receipts must be kept for 10 years, and online for 7."
	b.open("/knowledge/contradictions")
	b.click(".contradiction summary")
	b.fill(".contradiction details [name=body]", merged)
	b.fill(".contradiction details [name=why]", "Both hold."+kb.Enter)
	b.sees("#main", "Both hold.")
	b.click(`.tabs a[href$=prd]`)
	b.sees(".document", merged)
}

func addAndAmend(b tab) {
	b.open("/ledger/new?type=decision")
	for name, value := range map[string]string{"title": " ", "fields.what": "Email them.", "fields.alternatives": "Post.", "fields.why": "Cost."} {
		b.fill(fmt.Sprintf("main [name=%q]", name), value)
	}
	b.click("main button.primary")
	b.sees("main .error", "title")
	if all := b.complaints(); len(all) != 1 || !strings.Contains(all[0], "400") {
		b.Errorf("the console holds %q, want only the refusal", all)
	}
	b.fill("main [name=title]", "Receipts go by email"+kb.Enter) // the rest is still there
	b.sees("h1", "Receipts go by email")
	b.click("details:has([action$=amend]) summary")
	b.fill(`[name="fields.why"]`, "It is quicker.")
	b.click("[action$=amend] button")
	b.sees(".facts", "Email them.", "It is quicker.")
	record := annals(b.T, b.dir, "show", eval[string](b, `location.pathname.split("/").pop()`))
	expect(b.T, record, "fields.why", "It is quicker.")
	expect(b.T, record, "history.len", 2)

	id := at(annals(b.T, b.dir, addArgs("decision", "To be emptied", "--path", demo.File, "--field", "note=Soon gone.")...), "id")
	b.open("/items/" + id)
	b.click("details:has([action$=amend]) summary")
	for _, box := range []string{"paths", "fields.note", "fields.why"} {
		b.fill(fmt.Sprintf("[name=%q]", box), kb.Backspace)
	}
	b.click("[action$=amend] button")
	b.sees(".facts", "unknown")
	record = annals(b.T, b.dir, "show", id)
	expect(b.T, record, "fields.why", item.Unknown)
	expect(b.T, record, "fields.what", "what of To be emptied")
	expect(b.T, record, "fields.note", "absent")
	expect(b.T, record, "paths.0", "absent")
}

func answerQuestion(b tab) {
	b.open("/items/" + at(annals(b.T, b.dir, "list", "--type", "question"), "items.0.id"))
	b.fill("[name=text]", "That of the payment's day.")
	b.click("[action$=answer] button")
	b.sees(".facts", "That of the payment's day.", "Mira Okafor")
}

func readDocuments(b tab) {
	testenv.Write(b.T, b.dir, "docs/legal.md", "# Legal\n\n## Requirements\n\n- Invoices must name the seller.\n")
	b.open("/knowledge/views/prd")
	b.click("[action$=ingest] button")
	b.sees("#main", "1 new atom", "Invoices must name the seller.")
	b.click("[action$=ingest] button")
	b.sees("#main", "No document has changed")
	b.click(`.tabs a[href$=changes]`)
	b.sees("#main", "What has changed since", "Invoices must name the seller.")
	b.open("/knowledge/views/changes?since=2020-03-01")
	b.sees("#main", "What has changed since 2020-03-01")
}

func seeWriteLive(b tab) {
	b.open("/ledger")
	annals(b.T, b.dir, addArgs("surprise", "Written at a terminal")...)
	b.sees("#main", "Written at a terminal")
}

// markup would leave an element with a known id, were it ever taken for HTML, in text or in an attribute.
const markup = `"'><img id=injected src=x onerror=alert(1)><script id=injected>`

func keepMarkupAsText(b tab) {
	name := markup + " #?%2e.py"
	if runtime.GOOS == "windows" {
		name = "&lt; #%2e.py"
	}
	const closed = "</textarea></title></script>" + markup
	agent := newPlayer(b.dir, "marked")
	must(b.T, agent.hook("prompt", "UserPromptSubmit", object{"prompt": closed}))
	must(b.T, agent.write(filepath.Join(b.dir, name), "# "+closed+"\nx = 1 "+closed+"\n"))
	id := at(annals(b.T, b.dir, addArgs("decision", closed, "--path", demo.File)...), "id")

	for path, css := range map[string]string{"/items/" + id: "h1", "/ledger": ".rows", "/sessions": ".rows"} {
		b.open(path)
		b.sees(css, closed)
	}
	b.open("/sessions/marked")
	b.sees(".timeline", closed)
	b.click(".timeline a[href^='/why/']")
	b.sees("h1", name)
	b.sees("#code", "# "+closed, "x = 1 "+closed)
	b.sees("#panel", closed)
	b.fill("#ask", "why "+markup+kb.Enter)
	b.until(`document.querySelector("#answer") && !document.getElementById("injected")`)

	// Were markup to get in after all, the policy would stop its script, and the console would tell.
	b.do(chromedp.Evaluate[chromedp.Void](`document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 'ran'"}))`))
	if all := b.complaints(); len(all) != 1 || !strings.Contains(all[0], "Content Security Policy") || eval[string](b, "document.title") == "ran" {
		b.Errorf("an inline script was not refused: %q", all)
	}
}
