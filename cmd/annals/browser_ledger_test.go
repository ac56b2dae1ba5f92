package main

import (
	"fmt"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"annals/internal/front/demo"
	"annals/internal/store/item"
	"annals/internal/testenv"
)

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
	b.wasRefused(400)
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
	b.sees("body", "1 new atom", "Invoices must name the seller.")
	b.click("[action$=ingest] button")
	b.sees("#done", "No document has changed")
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

// unfold opens the fold that holds a form.
func (b tab) unfold(capability string) {
	b.Helper()
	b.click(fmt.Sprintf(`details:has(> [action="/do/%s"]) > summary`, capability))
}

func (b tab) undo() { b.Helper(); b.click("#done button") }

func (b tab) total(args ...string) string {
	return at(annals(b.T, b.dir, append([]string{"list"}, args...)...), "total")
}

func amendMeanwhile(b tab) {
	id := at(annals(b.T, b.dir, addArgs("decision", "Amended by two")...), "id")
	b.open("/items/" + id)
	b.unfold("amend")
	b.fill(`[name="fields.why"]`, "Mine.")
	annals(b.T, b.dir, "amend", id, "--field", "what=Their correction.")
	b.click("[action$=amend] button")
	b.sees(".facts", "Mine.", "Their correction.")
	b.sees("#done", "Amended the decision", "changed “What”, and that was kept")

	b.unfold("amend")
	b.fill(`[name="fields.why"]`, "Mine again.")
	annals(b.T, b.dir, "amend", id, "--field", "why=Their reason.")
	b.do(chromedp.Reload()) // which must not hide that they did
	b.click("[action$=amend] button")
	b.sees("[action$=amend] .error", "Their reason.", "Nothing was saved")
	b.wasRefused(409)
	b.click("[action$=amend] button")
	b.sees(".facts", "Mine again.")
	b.undo()
	b.sees(".facts", "Their reason.", "Their correction.")

	b.unfold("retract")
	b.fill("[action$=retract] [name=why]", "Wrong."+kb.Enter)
	b.sees(".about", "retracted")
	b.click("[action$=reopen] button")
	b.sees(".about", "active")
}

func clickTwice(b tab) {
	const dismiss = `.contradiction [formaction$=dismiss]`
	b.open("/knowledge/contradictions?status=open")
	click := func(count int) { // as a mouse numbers them
		b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(
			`document.querySelector(%q).dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: %d}))`, dismiss, count)))
	}
	click(1)
	b.sees("#done", "It is now dismissed")
	click(2) // the other card has moved up
	b.until(`!document.querySelector("[aria-busy]")`)
	if open := b.total("--type", "contradiction", "--status", "open"); open != "1" {
		b.Errorf("%s are open, want 1", open)
	}
	b.undo()
	b.until(`document.querySelectorAll(".contradiction").length === 2`)
}

func keepDrafts(b tab) {
	const first, second = ":nth-child(1 of .contradiction)", ":nth-child(2 of .contradiction)"
	kept := func() {
		b.Helper()
		b.until(`[...document.querySelectorAll("[name=why]")].some(box => box.value === "Half a thought")`)
	}
	b.open("/knowledge/contradictions")
	b.fill(second+" [name=why]", "Half a thought")
	b.do(chromedp.Reload())
	kept()
	b.do(chromedp.Focus(chromedp.CSS(".skip")))
	b.press(kb.Enter)
	b.until(`location.hash === "#main"`)
	kept()
	b.click(first + " [formaction$=investigate]")
	b.sees("#main", "investigating")
	kept()

	b.open("/")
	b.sees("#main", "1 open contradiction", "1 contradiction being looked into")
	b.do(chromedp.Evaluate[chromedp.Void]("sessionStorage.clear()"))
}

func workOnFailure(b tab) {
	id := at(annals(b.T, b.dir, addArgs("failure", "A branch was lost")...), "id")
	b.open("/items/" + id)
	for _, note := range []string{"on Monday", "on Tuesday"} {
		b.unfold("occurred")
		b.fill("[name=note]", note+kb.Enter)
		b.sees(".rows", note)
	}
	b.unfold("split")
	b.fill("[action$=split] [name=title]", "Another loss"+kb.Enter)
	b.sees("#links", "Split from", "A branch was lost")

	const asRule = `form:has([name=as][value=rule])`
	b.open("/items/" + id)
	b.sees("#main", "Seen 2 times", "Split off")
	b.click("details:has(> form > [value=rule]) > summary")
	b.fill(asRule+" [name=why]", "It cost a day.")
	b.click(asRule + " button")
	b.sees(asRule+" .error", "“Command”", "“Pattern”")
	b.until(`!document.querySelector(%q).innerText.includes("--")`, asRule+" .error")
	b.wasRefused(400)
	b.fill(asRule+" [name=forbid]", "push -f"+kb.Enter)
	b.sees("#main", "unproven", "This server may not prove rules", "--allow-commands")
	b.unfold("rule.retire")
	b.fill("[action$=retire] [name=why]", "Too broad."+kb.Enter)
	b.sees(".about", "retired")

	const asNeither = `form:has([name=as][value=neither])`
	b.open("/items/" + id)
	b.click(".question > details > summary")
	b.click("details:has(> form > [value=neither]) > summary")
	b.fill(asNeither+" [name=why]", "It was bad luck.")
	b.click(asNeither + " button")
	b.sees("#links", "Settles", "A branch was lost")
	expect(b.T, annals(b.T, b.dir, "show", id), "distilled.as", "neither")
	b.undo()
	b.sees(".about", "retracted")
	expect(b.T, annals(b.T, b.dir, "show", id), "distilled.as", "rule")
}

func meetUnmerged(b tab) {
	testenv.Commit(b.T, b.dir, "Keep what is recorded")
	testenv.Git(b.T, b.dir, "checkout", "--quiet", "-b", "elsewhere")
	id := at(annals(b.T, b.dir, addArgs("failure", "Seen on a branch")...), "id")
	testenv.Commit(b.T, b.dir, "Record a failure")
	testenv.Git(b.T, b.dir, "checkout", "--quiet", "main")
	b.open("/items/" + id)
	b.sees(".question", "on the branch elsewhere", "only there, or after a merge")
	b.until(`!document.querySelector("[action$=distil]")`)
}

func countTruly(b tab) {
	b.open("/")
	b.until(`![...document.querySelectorAll(".tile strong")].some(count => count.innerText === "…")`)
	tiles := eval[[][]string](b, `[...document.querySelectorAll(".tile")].map(a => [a.getAttribute("href"), a.querySelector("strong").innerText])`)
	for _, tile := range tiles {
		b.open(tile[0])
		b.until(`document.querySelectorAll(".rows > li").length === %s`, tile[1])
	}

	b.open("/ledger?type=question&status=answered&path=docs")
	b.fill("main [name=q]", "exchange rate"+kb.Enter)
	b.until(`location.search.includes("q=exchange") && document.querySelector("[name=status]").value === "answered"`)
	b.sees("#main", "Nothing matches these filters")
	b.open("/ledger?status=open&q=exchange+refund")
	b.sees(".rows", "Which exchange rate")
	b.until(`[...document.querySelectorAll(".rows .badge")].every(badge => badge.innerText === "open")`)
	for _, path := range []string{"/gate?status=cancelled", "/knowledge?kind=risk&status=merged", "/knowledge/contradictions?status=resolved", "/sessions?outcome=failed&title=zzz"} {
		b.open(path)
		b.sees("#main", "Nothing matches these filters")
	}

	b.open("/knowledge/contradictions")
	b.click(".side p a")
	b.sees("#links", "Disputed in")
}

func dismissMistake(b tab) {
	id := at(annals(b.T, b.dir, "list", "--learnt"), "items.0.id")
	before := testenv.Git(b.T, b.dir, "status", "--porcelain", "--untracked-files=all")
	b.open("/items/" + id)
	b.sees(".about", "not in the ledger")
	b.unfold("dismiss")
	b.fill("[action$=dismiss] [name=why]", "It is noise."+kb.Enter)
	b.sees(".about", "retracted")
	b.undo()
	b.sees(".about", "recurring")
	b.sees("#done", "Redo")
	b.undo()
	b.sees(".about", "retracted")
	b.click("[action$=reopen] button")
	b.sees(".about", "recurring", "not in the ledger")
	if after := testenv.Git(b.T, b.dir, "status", "--porcelain", "--untracked-files=all"); after != before {
		b.Errorf("the work tree has changed:\n%s", after)
	}
}
