package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"annals/internal/front/demo"
	"annals/internal/testenv"
)

func readSessions(b tab) {
	b.open("/sessions")
	b.fill("[name=path]", "test_refund.py"+kb.Enter)
	b.sees(".rows", "Rule 4 of SPEC.md", "tests passed", "Keep a refund within its payment", "INT-4826", "refund.py")
	b.lacks(".rows", "Split a refund across")

	const end = "and that is the end"
	agent := newPlayer(b.dir, "wordy")
	must(b.T, agent.hook("prompt", "UserPromptSubmit", object{"prompt": "## Plan\n\n- **First**, `look`\n\n" + strings.Repeat("Then more. ", 600) + end}))
	agent.env = append(agent.env, "SUBAGENT=helper")
	must(b.T, agent.shell("seq 1 500 > counted.txt # "+strings.Repeat("long ", 100)+end))
	b.open("/sessions/wordy")
	b.sees("#step-1 li strong", "First")
	b.sees("#step-1", end, "Show it on its own page")
	b.sees("#step-2", "subagent helper", end)
	b.until(`/\d\d:\d\d/.test(document.querySelector("#step-2 time").innerText)`)
	b.sees("#step-3", "written by a command", "100 more lines")
	b.click("#step-3 > p > a")
	b.until(`document.querySelectorAll("#change .added").length === 500`)
	b.open("/sessions/wordy?only=talk")
	b.until(`document.querySelectorAll(".timeline > li").length === 1`)
}

func forkFromStep(b tab) {
	const instruction = "Round half to even."
	b.openAt("key=claim")
	b.click(`.ticks a:has(.failed)`)
	b.click("#step details:has(form) summary")
	b.fill("#step [name=instruction]", instruction)
	b.fill("#step [name=dir]", "inside"+kb.Enter)
	b.sees("#step .error", "inside this checkout", "in “Folder”")
	b.wasRefused(400)
	b.fill("#step [name=dir]", "~/fork"+kb.Enter)
	b.sees("#main", "Forked", "step 6", instruction)
	b.do(chromedp.Reload())
	dir := eval[string](b, `document.querySelector(".facts code").innerText`)
	source, err := os.ReadFile(filepath.Join(dir, demo.File))
	if must(b.T, err); strings.Contains(dir, "~") || !strings.Contains(string(source), "shares[card] += left") {
		b.Errorf("the fork in %s lacks the approach that was later dropped:\n%s", dir, source)
	}

	// A transcript from elsewhere does not say which commit it stood on.
	transcript := filepath.Join(b.TempDir(), "elsewhere.jsonl")
	line := `{"type":"user","uuid":"u1","sessionId":"elsewhere","cwd":"/elsewhere","timestamp":"2020-01-02T03:04:05Z","message":{"role":"user","content":"Tidy up."}}`
	must(b.T, os.WriteFile(transcript, []byte(line+"\n"), 0o600))
	annals(b.T, b.dir, "session", "import", transcript)
	b.open("/sessions/elsewhere/steps/1")
	b.unfold("session.fork")
	b.fill("[name=instruction]", instruction)
	b.fill("[name=onto]", kb.Backspace+kb.Enter)
	b.sees(".error", "which commit", "in “Start from”")
	b.wasRefused(400)
	b.fill("[name=onto]", "main"+kb.Enter)
	b.sees("#main", "Forked", instruction, fmt.Sprintf("%.7s", at(annals(b.T, b.dir, "commit", "show", "main"), "commit")))
}

func searchEverything(b tab) {
	find := func(query string, texts ...string) {
		b.Helper()
		b.fill("#search", query+kb.Enter)
		b.until(`document.title.startsWith(%q)`, query)
		b.sees("#main", texts...)
	}
	b.open("/ledger")
	find("negative ValueError", "Rule 4 of SPEC.md has no test")
	b.click(".rows a[href^='/sessions/']")
	b.sees(":target", "Rule 4 of SPEC.md has no test")
	find("another region", "Gift balance", "README.md:")
	find("test_ref", "Files", "test_refund.py")
	find(testenv.Git(b.T, b.dir, "rev-list", "--max-parents=0", "HEAD")[:8], "Describe the shop")
	find(at(annals(b.T, b.dir, "list", "--type", "question"), "items.0.id")[:6], "Which exchange rate")
	find("ag-21c9:3", "step 3", "Rule 4")
	find("refund.py:14", "line", "refund.py:14")
}

func seeWorth(b tab) {
	b.open("/")
	b.sees("#main", "Mistakes that agents repeat", "3 sessions", "SHOP_CURRENCY=EUR", "mistake not made", "undone fix", "All the tests pass.", "Finish refused it: verification", "test_no_tender_gets_more")
	b.click(".card:has(h2 [href='/mistakes']) .cite")
	b.sees(".step-card", "reconcile.py", "SHOP_CURRENCY is not set")
	b.sees(".step-card + .timeline", "SHOP_CURRENCY=EUR") // what the agent did about it
	b.open("/")
	b.sees("#main", "Outdated documents", "by_hand.py")
	b.click(".card:has(h2 [href$=outdated]) a.place")
	b.sees(".asked", "by_hand.py")
	b.open("/told")
	b.click("li:has(.badge.good) .cite")
	b.sees(".step-card", "SHOP_CURRENCY=EUR", "reconcile.py")
}
