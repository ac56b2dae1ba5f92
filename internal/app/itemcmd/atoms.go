package itemcmd

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"annals/internal/app"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/problem"
	"annals/internal/store/index"
)

// listKnowledge lists atoms, contradictions or entities, whose status is not the index's to know.
func listKnowledge(ctx context.Context, env *app.Env, f knowledge.Filter, w index.Window) (ItemList, error) {
	if f.Kind != "" && !slices.Contains(atom.Kinds(), f.Kind) {
		return ItemList{}, problem.Invalid("usage", "%q is no kind of atom", f.Kind).WithHint("they are: %s", strings.Trim(fmt.Sprint(atom.Kinds()), "[]"))
	}
	if f.Type != atom.Type && string(f.Kind)+f.Entity != "" {
		return ItemList{}, problem.Invalid("usage", "--kind and --entity select atoms, and not a %s", f.Type).WithHint("leave out --type")
	}
	l, err := env.Knowledge().List(ctx, f, w)
	out := ItemList{app.Page[Item]{Items: []Item{}, Total: l.Total}, "There are none. `annals ingest` reads any documents that are new or changed."}
	for _, it := range l.Items {
		out.Items = append(out.Items, ViewOf(it))
	}
	if l.Next > 0 {
		out.Next = new(strconv.Itoa(l.Next))
	}
	if l.AtMost {
		env.Warn("there are too many to count exactly, so the total is the most that there may be; --limit 0 counts them")
	}
	return out, err
}

// withAtoms goes on from a list of records to the atoms of the same kind.
func withAtoms(ctx context.Context, env *app.Env, records ItemList, f knowledge.Filter, w index.Window) (ItemList, error) {
	rest := index.Window{Offset: max(w.Offset-records.Total, 0), Limit: max(w.Limit-len(records.Items), min(w.Limit, 1))}
	atoms, err := listKnowledge(ctx, env, f, rest)
	if err != nil || atoms.Total == 0 {
		return records, err
	}
	after := records.Total
	records.Total += atoms.Total
	if w.Limit > 0 && len(records.Items) == w.Limit {
		records.Next = new(strconv.Itoa(w.Offset + w.Limit))
		return records, nil
	}
	records.Items = append(records.Items, atoms.Items...)
	if atoms.Next != nil {
		next, _ := strconv.Atoi(*atoms.Next)
		records.Next = new(strconv.Itoa(after + next))
	}
	return records, nil
}
