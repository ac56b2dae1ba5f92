// Package briefing composes the brief from the active task, the records and the documents.
package briefing

import (
	"cmp"
	"context"
	"path"
	"strings"

	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/memory"
	"annals/internal/memory/brief"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workflow/learn"
	"annals/internal/workspace"
)

// Compose composes the brief for a task, or with no name for the active one if there is one.
func Compose(ctx context.Context, ws *workspace.Workspace, name string, focus memory.Focus, budget int) (b brief.Brief, err error) {
	g := judge.Gate(ws)
	active, err := g.Active(ctx)
	var it item.Item
	name = cmp.Or(name, string(active))
	if err == nil && name != "" {
		it, err = g.Find(ctx, name)
	}
	if err != nil {
		return b, err
	}
	if focus.Tasks, err = g.Briefing(ctx, it); err != nil {
		return b, err
	}
	focus.Item, focus.Paths, focus.Hurried = it.ID, append(focus.Paths, it.Paths...), ws.Hurried || ws.Replica
	focus.Query = cmp.Or(focus.Query, strings.TrimSpace(it.Title+"\n"+it.Fields["objective"]))
	section, mistakes, err := learn.BriefSection(ctx, ws.Store(), budget/3)
	if err != nil {
		return b, err
	}
	// What agents really get wrong is worth more than general quotations, so it takes their place and does not lengthen the brief.
	forDocuments := budget - 2*text.Tokens(section)
	if !ws.Replica { // only a checkout can tell whether a document still says so
		if focus.Documents, err = documents(ctx, ws, focus, forDocuments); err != nil {
			return b, err
		}
	}
	b, err = ws.Memory().Brief(ctx, focus, budget-brief.LeadingCost(section))
	return b.LedBy(section, mistakes), err
}

// documents returns the passages and atoms that may go into a brief, each with where it stands.
func documents(ctx context.Context, ws *workspace.Workspace, focus memory.Focus, budget int) (candidates []brief.Candidate, err error) {
	const tokensEach = 150   // of the budget, so that records keep most of it
	const purposeWorth = 510 // more than any other atom's, so that it comes first among them
	query := strings.TrimSpace(focus.Query + "\n" + wordsOfPaths(focus.Paths))
	asked := knowledge.Briefing{Query: query, Agent: agentOf(ws.Actor.Name), Hurried: ws.Hurried, Limit: max(budget/tokensEach, 1)}
	found, err := ws.Knowledge().MostWorthKnowing(ctx, asked)
	if err != nil {
		return nil, err
	}
	asked.Query = focus.Query
	candidates, err = passages(ctx, ws, asked, found)
	for _, a := range found {
		f := atom.FactsOf(a.Item)
		quoted := item.Item{ID: a.ID, Type: brief.Document, Title: text.Line(f.Body, brief.DocumentBytes), Status: a.Status, Place: item.Saved, Fields: map[string]string{
			brief.FieldSource: strings.ReplaceAll(string(f.Kind), "_", " ") + " in " + f.Evidence[0].Where(),
		}}
		if f.Has(atom.TagConvention) {
			quoted.Fields[brief.FieldSource] = "convention in " + f.Evidence[0].Where()
		}
		if f.Edited {
			quoted.Fields[brief.FieldSource] += " as a person reworded it"
		}
		if a.Disputed {
			quoted.Fields[brief.FieldSource] += ", which another source contradicts"
		}
		candidate := brief.Candidate{Item: quoted, Relevance: a.Relevance, Worth: f.Worth() / 2}
		if a.Relevance > 0 {
			candidate.Reasons = []string{"matches the query"}
		} else if f.Kind == atom.DomainSignal {
			candidate.Worth, candidate.Reasons = purposeWorth, []string{"says what the project is"}
			quoted.Fields[brief.FieldSource] = f.Evidence[0].Where()
		}
		candidates = append(candidates, candidate)
	}
	return candidates, err
}

// wordsOfPaths returns the names in some paths, without their endings.
func wordsOfPaths(paths []string) string {
	var words []string
	for _, p := range paths[:min(len(paths), 20)] {
		words = append(words, strings.ReplaceAll(strings.TrimSuffix(p, path.Ext(p)), "/", " "))
	}
	return strings.Join(words, " ")
}
