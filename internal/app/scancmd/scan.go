// Package scancmd declares scan.
package scancmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/scan"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workflow/fixguard"
)

type scanInput struct {
	Since string   `json:"since,omitempty" cli:",DATE" jsonschema:"only what happened on or after this day, as YYYY-MM-DD"`
	CI    []string `json:"ci,omitempty" cli:"ci,PATH" jsonschema:"JUnit XML, the output of go test -json, a plain log, a folder of them, or - for standard input"`
	app.Paging
}

// ScanOutput is the answer of scan.
type ScanOutput struct {
	app.Page[*scan.Signal]
	Found    Found          `json:"found"`
	Read     int            `json:"read" jsonschema:"the commits that this run had to read"`
	Recurred []event.ItemID `json:"recurred" jsonschema:"the records that gained an occurrence in this run"`
}

// Found counts a scan's signals.
type Found struct {
	Commits    int `json:"commits" jsonschema:"in the whole history"`
	Fixes      int `json:"fixes"`
	Reverts    int `json:"reverts"`
	Churn      int `json:"churn"`
	CI         int `json:"ci"`
	Unreported int `json:"unreported" jsonschema:"fixes, reverts and failures in CI that have no record and were not dismissed"`
}

// Scan declares `annals scan`.
func Scan() app.Capability {
	return app.Define(app.Capability{
		Name:    "scan",
		Summary: "Find fixes, reverts and churn in the history, and failures in CI's logs, and say which nobody reported",
		Details: "A signal that shows a recorded failure to have come back is one more occurrence; the fix of the reported incident is none. " +
			"`accept` turns any other into a record. It reads only the commits that are new, and leaves the work tree as it is.",
		Example: "annals scan --ci build/test-results",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in scanInput) (out ScanOutput, err error) {
		var o memory.ScanOptions
		if _, err := in.Window(); err != nil {
			return out, err
		}
		if in.Since != "" {
			if o.Since, err = app.ParseDate(in.Since); err != nil {
				return out, err
			}
		}
		for _, given := range in.CI {
			signals, err := readLogs(ctx, env, given)
			if err != nil {
				return out, err
			}
			o.CI = append(o.CI, signals...)
		}
		defer fixguard.StartUpdate(ctx, env.Workspace)()
		scanned, err := memory.New(s).Scan(ctx, o)
		if err != nil {
			return out, err
		}
		out = ScanOutput{Found: FoundIn(scanned), Read: scanned.Read, Recurred: app.OrEmpty(scanned.Recurred)}
		out.Page, err = app.SlicePage(scanned.Signals, in.Paging)
		return out, err
	}))
}

// readLogs returns the failures in a file, in the files below a folder, or on standard input.
func readLogs(ctx context.Context, env *app.Env, given string) (signals []scan.Signal, err error) {
	understood := false
	read := func(log scan.Log) error {
		run, err := scan.ReadLog(log, env.Memory().ParseOptions())
		signals, understood = append(signals, run.Signals...), understood || run.Understood
		return errors.Join(err, ctx.Err())
	}
	if given == "-" && env.Stdin != nil {
		err = read(scan.Log{Name: "standard input", Time: env.Store().Now(), Reader: env.Stdin})
	} else {
		var root string
		if root, err = env.Readable(given); err != nil {
			return nil, err
		}
		err = eachLog(root, given, read)
	}
	if err != nil {
		return nil, problem.Invalid("unreadable_log", "%w", err).WithHint("give --ci a file, a folder, or - for standard input")
	}
	if !understood {
		env.Warn("%s holds no run of a known tool, and no failure", given)
	}
	return signals, nil
}

// eachLog calls read with the file at root, or with each file below it that may be a log. Links below it are not followed.
func eachLog(root, given string, read func(scan.Log) error) error {
	open := func(file, name string) error {
		f, err := os.Open(file)
		if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err != nil {
			return err
		}
		return read(scan.Log{Name: name, Time: info.ModTime(), Reader: f})
	}
	name := filepath.Base(given) // the rest may name someone's home, and a note is shared
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return open(root, name)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(rel string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && rel != "." && (strings.HasPrefix(d.Name(), ".") || d.Name() == "node_modules"):
			return fs.SkipDir
		case !d.Type().IsRegular() || !scan.MayBeLog(rel):
			return nil
		}
		return open(filepath.Join(root, rel), name+"/"+rel)
	})
}

// FoundIn counts what a scan found.
func FoundIn(scanned memory.Scanned) Found {
	f := Found{Commits: scanned.Commits}
	counts := map[scan.Kind]*int{scan.Fix: &f.Fixes, scan.Revert: &f.Reverts, scan.Churn: &f.Churn, scan.CI: &f.CI}
	for _, s := range scanned.Signals {
		*counts[s.Kind]++
		if s.Kind != scan.Churn && !s.Reported && !s.Dismissed {
			f.Unreported++
		}
	}
	return f
}

// Any reports whether anything was found.
func (f Found) Any() bool { return f.Fixes+f.Reverts+f.Churn+f.CI > 0 }

// String names the counts that are not zero.
func (f Found) String() string {
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			many = one
		}
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", many))
		}
	}
	add(f.Fixes, "fix", "fixes")
	add(f.Reverts, "revert", "reverts")
	add(f.Churn, "burst of edits to one file", "bursts of edits to one file")
	add(f.CI, "CI failure", "CI failures")
	return strings.Join(parts, ", ") + " in " + text.Plural(f.Commits, "commit")
}

// Render prints a line for each signal, and what to do about them.
func (o ScanOutput) Render(p *page.Page) {
	if !o.Found.Any() {
		p.Line("No fix, revert, churn or CI failure was found in %v.", text.Plural(o.Found.Commits, "commit"))
		return
	}
	rows := make([][]any, len(o.Items))
	for i, s := range o.Items {
		what := s.Subject
		if s.Kind == scan.Churn {
			what = strings.Join(s.Paths, ", ")
		}
		rows[i] = []any{s.ID, page.Faint(s.Date.Format(time.DateOnly)), s.Kind, page.Faint(text.Cut(s.Commit, 7)), standingOf(s), text.Line(what, 72)}
	}
	p.Table("", rows)
	o.RenderRest(p)
	p.Line("%v; %v unreported.", o.Found, o.Found.Unreported)
	for _, id := range o.Recurred {
		p.Line("%v %v; `annals show %v` lists its occurrences.", page.Notice("Came back:"), id, id)
	}
	if o.Found.Unreported > 0 {
		p.Next("`annals accept ID` records one, and `annals dismiss ID --why W` drops it.")
	}
}

func standingOf(s *scan.Signal) any {
	switch {
	case s.Recurred:
		return page.Bad(fmt.Sprintf("again %.8s", s.Record))
	case s.Reported:
		return page.Good(fmt.Sprintf("in %.8s", s.Record))
	case s.Dismissed:
		return page.Faint("dismissed")
	case s.Kind == scan.Churn:
		return ""
	}
	return page.Notice("unreported")
}
