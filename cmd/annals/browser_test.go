package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"annals/internal/front/demo"
	"annals/internal/testenv"
)

func TestBrowser(t *testing.T) {
	t.Parallel()
	needPython(t)
	ctx := startBrowser(t)
	dir := filepath.Join(testenv.Dir(t), "shop")
	b := newTab(ctx, t, startDemo(t, keptDemo(t, dir)), dir)
	b.open("/ledger")
	b.sees("main", "needs the token", "annals serve")
	b.wasRefused(401)
	b.open("/?token=" + b.web.token)
	b.until(`location.search === ""`)

	// The crawl comes last, so that it also meets what the others wrote.
	for _, c := range []struct {
		name string
		use  func(tab)
	}{
		{"home", seeWorth}, {"bands", pickBands}, {"scrub", scrub}, {"dim", dimLaterLines}, {"keyboard", useKeyboard}, {"ask", askWhy},
		{"named", nameThings}, {"outside", scrubOverOutsideEdit}, {"history", followHistory}, {"quick", pickQuickly}, {"ahead", fetchAhead}, {"room", makeRoom}, {"phone", tapOnPhone},
		{"narrow", fitPhone}, {"slow", waitForPage},
		{"sessions", readSessions}, {"search", searchEverything}, {"fork", forkFromStep},
		{"counts", countTruly}, {"double", clickTwice}, {"drafts", keepDrafts}, {"contradiction", resolveContradiction}, {"merge", mergeContradiction},
		{"record", addAndAmend}, {"meanwhile", amendMeanwhile}, {"answer", answerQuestion}, {"failure", workOnFailure}, {"mistake", dismissMistake}, {"unmerged", meetUnmerged},
		{"read", readDocuments}, {"live", seeWriteLive}, {"markup", keepMarkupAsText}, {"crawl", crawl},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.T = t
			b.resize(1440, 1100)
			c.use(b)
			if all := b.complaints(); len(all) > 0 {
				t.Errorf("the console holds %q", all)
			}
		})
	}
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
