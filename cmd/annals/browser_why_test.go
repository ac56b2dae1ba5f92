package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"annals/internal/front/demo"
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
	b.until(`document.getElementById("L%d") && (getComputedStyle(document.getElementById("L%[1]d")).opacity < 0.6) === %t`, lineOf(b.T, b.dir, text), faint)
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

// lacks waits until an element does not show a text.
func (b tab) lacks(css, text string) {
	b.Helper()
	b.until(`document.querySelector(%q)?.innerText.includes(%q) === false`, css, text)
}

func scrub(b tab) {
	b.openAt("key=claim")
	b.click(`.ticks a:has(.failed)`)
	b.sees("#step", "AssertionError")
	b.sees("#code", `.index("card")`, "shares[card] += left")
	b.lacks("#code", "key=claim")
	b.click("#later-change")
	b.sees("#code .removed", `.index("card")`)
	b.sees("#code .added", "def claim(i):")
	b.lacks("#code", "tie_rank")
	b.do(chromedp.NavigateBack())
	b.sees("#code", "shares[card] += left")
	b.click("#now")
	b.sees("#code", "tie_rank")
}

func dimLaterLines(b tab) {
	b.openAt("key=claim")
	b.click(`.ticks a:has(.failed)`)
	b.click("#mode-dim")
	b.dims("key=claim", true)
	b.dims("def split", false)
	b.click(`.ticks a:has(.test)`)
	b.dims("key=claim", false)
	b.dims("tie_rank =", true)
}

func scrubOverOutsideEdit(b tab) {
	const first, persons, last = "the agent's first line\n", "a person's line\n", "the agent's last line\n"
	agent, file := newPlayer(b.dir, "interrupted"), filepath.Join(b.dir, "notes.txt")
	must(b.T, agent.write(file, first))
	testenv.Write(b.T, b.dir, "notes.txt", first+persons)
	must(b.T, agent.write(file, first+persons+last))
	b.open("/why/notes.txt?line=1&step=1")
	b.lacks("#code", "person's")
	b.click("#later-change")
	b.sees("#step", "outside edit")
	b.sees("#code .added", "a person's line")
	b.lacks("#code", "last line")
	b.click("#mode-dim")
	b.until(`document.querySelector("#L3.dim") && !document.querySelector("#L2.dim")`)
}

func nameThings(b tab) {
	b.openAt("key=claim")
	b.sees(".tried", "Tried, and given up", "shares[card] += left")
	b.lacks(".tried", "key=claim")
	b.sees("#panel", "It had read SPEC.md ")
	session := at(annals(b.T, b.dir, "session", "show", "ag-7f3a"), "id")
	b.sees("#panel", session[:4]+" · step 11")
	b.lacks(".chain", "later rejected")
	b.openAt("def split")
	b.sees(".chain", "give the leftover cents to the card", "later rejected")
	b.open("/sessions/ag-7f3a")
	b.sees("#step-4", "give the leftover cents to the card", "later rejected")
	b.lacks("#step-10", "later rejected")
	b.open("/why/" + demo.File + "?session=0123456789abcdef&step=2")
	b.sees("#step", "does not have that session", "session pull")
}

// longHistory commits a file of wide lines, and then changes every other line in a commit of its own.
// The last of those is on a branch, renames the file, and is merged as a pull request.
func longHistory(b tab) {
	lines := make([]string, 120)
	for i := range lines {
		lines[i] = fmt.Sprintf("value_%d = %q", i+1, strings.Repeat("wide ", 40))
	}
	commit := func(name, message string) {
		testenv.Write(b.T, b.dir, name, strings.Join(lines, "\n")+"\n")
		testenv.Git(b.T, b.dir, "add", "lib")
		testenv.Git(b.T, b.dir, "commit", "--quiet", "--date=2020-01-02T03:04:05Z", "--message", message)
	}
	commit("lib/old.py", "Add the values")
	for i := 1; i < 8; i += 2 {
		lines[i] += "  # tuned"
		commit("lib/old.py", fmt.Sprint("Tune value ", i+1))
	}
	testenv.Git(b.T, b.dir, "checkout", "--quiet", "-b", "topic")
	testenv.Git(b.T, b.dir, "mv", "lib/old.py", "lib/values.py")
	lines[99] = "value_100 = None"
	commit("lib/values.py", "Drop value 100\n\nNobody read it.")
	testenv.Git(b.T, b.dir, "checkout", "--quiet", "main")
	testenv.Git(b.T, b.dir, "merge", "--quiet", "--no-ff", "--message", "Merge pull request #7 from shop/topic", "topic")
}

// openHistory opens the file that longHistory makes.
func (b tab) openHistory(query string) {
	b.Helper()
	if _, err := os.Stat(filepath.Join(b.dir, "lib")); err != nil {
		longHistory(b)
	}
	b.open("/why/lib/values.py" + query)
}

func followHistory(b tab) {
	testenv.Git(b.T, b.dir, "remote", "add", "origin", "git@github.com:shop/refunds.git")
	defer testenv.Git(b.T, b.dir, "remote", "remove", "origin")
	b.openHistory("?line=100")
	b.sees("#band-100", "Drop value 100", " yr")
	b.click("#panel a[href^='/commits/'].cite")
	b.sees(".commit", "Nobody read it.", "lib/old.py → lib/values.py", "#7")
	b.sees(".diff .added", "value_100 = None")
	b.until(`document.querySelector("a[href='https://github.com/shop/refunds/pull/7']") && document.querySelector("a[href^='https://github.com/shop/refunds/commit/']")`)

	b.openHistory("")
	b.click("#history")
	b.sees(".rows", "Drop value 100", "Tune value 2", "Add the values")
	b.click(".rows li:last-child a") // which knew the file by another name
	b.sees(".commit", "lib/old.py")

	b.openHistory("?line=100")
	b.click("#before")
	b.sees(".crumbs", "old.py")
	b.sees(".asked", `value_100 = "wide`)
	b.sees("#panel", "Add the values")

	b.press("t")
	b.until(`document.activeElement.id === "find"`)
	b.fill("#find", "tstref")
	b.sees("#found", "test_refund.py")
	b.press(kb.Enter)
	b.sees(".crumbs", "test_refund.py")

	b.openAt("key=claim")
	b.click("#panel a[href^='/commits/'].cite")
	b.sees(".commit .facts", "Split a refund across the tenders")
}

func pickQuickly(b tab) {
	b.openHistory("?line=1")
	// Nothing can have been fetched between these keys and the look at the page.
	shown := eval[[]string](b, `for (const key of "jjjjjk") document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
		[document.querySelector(".gutter[aria-current]").id, document.getElementById("panel").ariaBusy, document.querySelector("#panel p").innerText]`)
	if !slices.Equal(shown, []string{"band-5", "true", "Add the values"}) {
		b.Errorf("at once the page has %q", shown)
	}
	b.sees("#panel h2", "Line 5")
	b.until(`!document.querySelector("[aria-busy]")`)

	testenv.Write(b.T, b.dir, "lib/values.py", "rewritten\n"+strings.Repeat("meanwhile\n", 9))
	defer testenv.Git(b.T, b.dir, "checkout", "lib")
	b.click("#band-2")
	b.sees("#code", "rewritten")
}

// inSight waits until a line is on show from its first character.
func (b tab) inSight(line int) {
	b.Helper()
	b.until(`(({left, top}) => document.elementFromPoint(left + 2, top + 8)?.closest(".line.asked")?.id)(document.querySelector("#L%d code").getBoundingClientRect()) === "L%[1]d"`, line)
}

func makeRoom(b tab) {
	const width = `document.getElementById("code").clientWidth - document.querySelector(".line code").offsetLeft`
	b.resize(1280, 800)
	b.openHistory("?line=90#L90")
	b.inSight(90)
	const eightyColumns = 602
	b.until(width+" >= %d", eightyColumns)
	before := eval[int](b, width)
	b.do(chromedp.Focus(chromedp.CSS("#divider")))
	b.press(kb.ArrowRight)
	b.until(width+" > %d", before)
	b.click(".toggle")
	b.do(chromedp.Reload())
	b.sees("#tree", "values.py")
	b.until(width+" < %d", before)
	b.do(chromedp.Evaluate[chromedp.Void]("localStorage.clear()"))
}

func tapOnPhone(b tab) {
	b.resize(390, 800)
	b.openHistory("")
	b.click("#band-4")
	b.sees("#panel", "Tune value 4")
	b.until(`document.querySelector("#panel .chain").getBoundingClientRect().top < innerHeight - 40 && document.documentElement.scrollWidth <= innerWidth`)
	b.openHistory("?line=90#L90")
	b.inSight(90)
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
	b.sees("#code", "no such file at step 1")
	b.press(strings.Repeat(kb.ArrowRight, 4))
	b.sees(".scrubber", "step 5 of")
	b.sees("#code .added", "Split a refund")
}

func askWhy(b tab) {
	b.openAt("key=claim")
	b.fill("#ask", "Why largest remainder?"+kb.Enter)
	b.sees("#answer", "within a cent")
	cited := eval[string](b, `document.querySelector("#answer a[href*='step=']").innerText`)
	b.click("#answer a[href*='step=']")
	b.sees("#step", "thought", "Largest remainder keeps every tender")
	_, step, _ := strings.Cut(cited, " · ")
	b.sees(".scrubber", step+" of")
	b.lacks("#code", "key=claim") // it was thought of, and not yet written

	b.fill("#ask", "What is the policy on passwords?"+kb.Enter)
	b.sees("#answer", "Nothing recorded")
}

func fetchAhead(b tab) {
	const fetched = `performance.getEntriesByType("resource").filter(r => r.name.endsWith("line=4")).length`
	b.openHistory("?line=1")
	b.do(chromedp.Evaluate[chromedp.Void](`document.getElementById("band-4").dispatchEvent(new PointerEvent("pointermove", {bubbles: true}))`))
	b.until(fetched + " === 1")
	b.do(chromedp.Evaluate[chromedp.Void](`document.getElementById("band-4").click()`))
	b.sees("#panel .chain", "Tune value 4")
	b.until(fetched + " === 1")
}

// fitPhone requires that no tab, and no changed line, lies beyond the edge of a phone.
func fitPhone(b tab) {
	b.resize(390, 800)
	b.openHistory("")
	for path, css := range map[string]string{"/knowledge/views/summary": ".tabs a", "/ledger/new": ".pills a", "/commits/HEAD": ".diff code"} {
		b.open(path)
		b.until(`document.querySelector(%q) && [...document.querySelectorAll(%[1]q)].every(e => e.getBoundingClientRect().right <= innerWidth)`, css)
	}
}

// waitForPage announces a navigation that never ends. During a real one, the browser would not let the test look at the page.
func waitForPage(b tab) {
	b.open("/gate")
	b.do(chromedp.Evaluate[chromedp.Void](`{
		const notice = document.getElementById("working"), giveUp = new AbortController();
		new MutationObserver(() => { window.said ??= notice.innerText; giveUp.abort(); }).observe(notice, {attributes: true});
		const destination = {sameDocument: false, url: location.origin + "/why"};
		navigation.dispatchEvent(Object.assign(new Event("navigate"), {destination, signal: giveUp.signal}));
	}`))
	b.until(`window.said?.startsWith("Still working") && document.getElementById("working").hidden`)
}
