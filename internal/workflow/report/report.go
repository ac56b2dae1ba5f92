// Package report tells a pull request's reviewer what a branch did, and how the gate judges it.
package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/gate"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

// sections lists the parts of a report, in order. One with no lines is left out.
func sections() []section {
	return []section{
		{"Gate", gateResults},
		{"Commands run", commandsRun},
		{"Tests that went from red to green", mendedTests},
		{"Tests whose expected values changed with the code", changedExpectations},
		{"Tests removed or skipped", lostTests},
		{"Fixes undone", undoneFixes},
		{"Not checked", notChecked},
		{"Documents that name what is gone", outdatedDocuments},
		{"Waivers", waivers},
		{"Done by an agent, and meant for a person", doneByAgents},
		{"Rules", ruleChanges},
		{"Records added", recordsAdded},
		{"Decisions that concern the changed files", decisions},
	}
}

type section struct {
	heading string
	fill    func(context.Context, *branch, *lines) error
}

// branch is what a report is about: all that has happened since a base.
type branch struct {
	ws   *workspace.Workspace
	base gate.Base
	// review is the gate's view of the work as it stands. It names the changed files.
	review gate.Review
	// items holds each item that the branch has written about, with the branch's own steps only.
	items []item.History
}

// Markdown returns the report on all since this branch parted from a revision. It runs no stored command.
func Markdown(ctx context.Context, ws *workspace.Workspace, rev string) (string, error) {
	b, err := readBranch(ctx, ws, rev)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.WriteString("## Annals report\n")
	for _, s := range sections() {
		l := lines{redact: ws.Store().Redactor().Text}
		if err := s.fill(ctx, b, &l); err != nil {
			return "", err
		}
		if len(l.all) > maxLines {
			l.all[maxLines] = "And more."
		}
		if len(l.all) > 0 {
			fmt.Fprintf(&out, "\n### %s\n\n- %s\n", s.heading, strings.Join(l.all, "\n- "))
		}
	}
	return out.String(), nil
}

func readBranch(ctx context.Context, ws *workspace.Workspace, rev string) (*branch, error) {
	base, err := judge.Base(ctx, ws, rev)
	if err != nil {
		return nil, err
	}
	b := &branch{ws: ws, base: base}
	if b.review, err = judge.Gate(ws).Review(ctx, base); err != nil {
		return nil, err
	}
	added, _, err := ws.Store().Compare(ctx, base.Commit)
	if err != nil {
		return nil, err
	}
	own := map[event.ID]bool{}
	for _, e := range added {
		own[e.ID] = true
	}
	seen := map[event.ItemID]bool{}
	for _, e := range added { // all of them, or a large import would hide a waiver
		if seen[e.Item] {
			continue
		}
		seen[e.Item] = true
		h, err := ws.Store().Index.History(ctx, e.Item)
		if err != nil {
			return nil, err
		}
		steps := slices.DeleteFunc(h.Steps, func(step item.Step) bool { return !own[step.ID] })
		b.items = append(b.items, item.History{Item: h.Item, Steps: steps})
	}
	return b, nil
}

// eachStep visits the branch's own steps, item by item.
func (b *branch) eachStep(visit func(item.Item, item.Step)) {
	for _, h := range b.items {
		for _, step := range h.Steps {
			visit(h.Item, step)
		}
	}
}

// maxLines is how many lines a section shows.
const maxLines = 200

// lines is the list under one heading.
type lines struct {
	all []string
	// redact is applied again, since a report also quotes files, sessions and what older versions wrote.
	redact func(string) string
}

// add adds a line, unless it is there already. The format is Markdown, and every argument is a user's text, which stays text.
func (l *lines) add(format string, args ...any) {
	if len(l.all) > maxLines {
		return
	}
	for i, arg := range args {
		args[i] = text.Markdown(text.Line(l.redact(fmt.Sprint(arg)), 300))
	}
	if line := fmt.Sprintf(format, args...); !slices.Contains(l.all, line) {
		l.all = append(l.all, line)
	}
}
