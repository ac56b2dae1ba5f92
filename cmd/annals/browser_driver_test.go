package main

import (
	"context"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// chosenBrowser is read before TestMain clears the environment.
var chosenBrowser = os.Getenv("ANNALS_TEST_BROWSER")

// patience bounds a wait, so that a failure is told and does not hang.
const patience = 20 * time.Second

// startBrowser starts a headless browser with a profile of its own, or skips the test.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	candidates := []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	found := slices.IndexFunc(candidates, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	path := chosenBrowser
	if path == "" {
		if found < 0 {
			t.Skip("no browser: put Chromium on the PATH, or name one in ANNALS_TEST_BROWSER")
		}
		path = candidates[found]
	}
	ctx, end := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1440, 1100),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(end)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	must(t, chromedp.Do(ctx))
	return ctx
}

// tab is a person at the pages of a demo. It clicks and types, and reads the page by script.
type tab struct {
	*testing.T
	ctx     context.Context
	web     server
	dir     string
	console func() (chromedp.ConsoleMessage, error, bool)
}

func newTab(ctx context.Context, t *testing.T, web server, dir string) tab {
	console, stop := iter.Pull2(chromedp.Console(ctx))
	t.Cleanup(stop)
	return tab{t, ctx, web, dir, console}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.Fatalf("%v, at %s", err, b.shown())
	}
}

func eval[T any](b tab, script string) T {
	b.Helper()
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	must(b.T, err)
	return v
}

func (b tab) shown() string { return eval[string](b, `location.href + "\n" + document.body.innerText`) }

func (b tab) open(path string) { b.Helper(); b.do(chromedp.Navigate(b.web.origin + path)) }
func (b tab) press(key string) { b.Helper(); b.do(chromedp.KeyEvent(key)) }

// actOn acts on an element, and looks for it again if the page was replaced while it was looking.
func (b tab) actOn(css string, action chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for {
		err := chromedp.Do(ctx, action)
		if err == nil {
			return
		}
		if ctx.Err() != nil {
			b.Fatalf("%s: %v, at %s", css, err, b.shown())
		}
	}
}

func (b tab) click(css string) { b.Helper(); b.actOn(css, chromedp.Click(chromedp.CSS(css))) }

func (b tab) fill(css, text string) {
	b.Helper()
	b.actOn(css, chromedp.Focus(chromedp.CSS(css)))
	b.do(chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"), chromedp.KeyEvent(text))
}

// until waits for a condition to hold on a loaded page. Unlike chromedp's Poll, it outlasts a navigation.
func (b tab) until(format string, args ...any) {
	b.Helper()
	condition := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+condition+`)`))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("never true: %s (%v), at %s", condition, err, b.shown())
		}
	}
}

// sees waits until an element shows each of some texts.
func (b tab) sees(css string, texts ...string) {
	b.Helper()
	b.until(`%s.every(text => document.querySelector(%q)?.innerText.includes(text))`, encode(b.T, texts), css)
}

func (b tab) resize(width, height int64) { b.Helper(); b.do(chromedp.EmulateViewport(width, height)) }

// wasRefused requires that the console holds one complaint, of a request that got a status.
func (b tab) wasRefused(status int) {
	b.Helper()
	if all := b.complaints(); len(all) != 1 || !strings.Contains(all[0], strconv.Itoa(status)) {
		b.Errorf("the console holds %q, want only a %d", all, status)
	}
}

// complaints returns the errors and warnings since it was last called, which include breaches of the content security policy.
func (b tab) complaints() (all []string) {
	b.Helper()
	const end = "that is all"
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("console.debug(%q)", end)))
	for {
		m, err, open := b.console()
		if must(b.T, err); !open || m.Text == end {
			return all
		}
		if m.IsException() || m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleWarning {
			all = append(all, m.Text+" "+m.URL)
		}
	}
}
