package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/regress"
	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
)

// CasesDir holds a project's own regression cases.
const CasesDir = project.Dir + "/regress"

// Tuning returns the prompt and rule set in use here: those that were last promoted, or else the built-in ones.
func (k *Knowledge) Tuning(ctx context.Context) (t extract.Tuning, err error) {
	ids, _, err := k.store.Index.List(ctx, index.Filter{Types: []string{regress.Type}, Status: regress.Promoted}, index.Window{})
	if err != nil || len(ids) == 0 {
		return t, err
	}
	runs, err := k.store.Index.Items(ctx, ids)
	runs = slices.DeleteFunc(runs, func(it item.Item) bool { return it.Place == item.Unmerged || regress.FactsOf(it) == nil })
	if err != nil || len(runs) == 0 {
		return t, err
	}
	last := slices.MaxFunc(runs, func(a, b item.Item) int { return cmp.Or(a.UpdatedAt.Compare(b.UpdatedAt), cmp.Compare(a.ID, b.ID)) })
	return regress.FactsOf(last).Tuning, nil
}

// cases returns the built-in cases, the project's own, and one for each source with atoms that a person has confirmed or dismissed.
func (k *Knowledge) cases(ctx context.Context) (cases []regress.Case, digest string, err error) {
	if cases, err = regress.BuiltIn(); err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(k.store.Project.Root)
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	own, err := regress.Load(root.FS(), CasesDir, "project: ")
	if err != nil {
		return nil, "", err
	}
	seeded, err := k.reviewedCases(ctx)
	cases = slices.Concat(cases, own, seeded)
	var parts []string
	for _, c := range cases {
		parts = append(parts, fmt.Sprint(c.Name, c.Path, c.Text, c.Expect, c.Reject, c.Partial))
	}
	return cases, event.Digest(parts...), err
}

func (k *Knowledge) reviewedCases(ctx context.Context) (cases []regress.Case, err error) {
	ids, err := k.candidates(ctx, Filter{Type: atom.Type})
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	byPath := map[string]regress.Case{}
	err = k.each(ctx, ids, func(it item.Item) bool {
		f := atom.FactsOf(it)
		e := f.Evidence[0]
		c, label := byPath[e.Path], regress.Label{Quote: e.Snippet, Kind: f.Kind}
		switch {
		case e.Outside:
			return true
		case f.Verdict == atom.Dismissed:
			c.Reject = append(c.Reject, label)
		case f.Verified && !e.Stale:
			c.Expect = append(c.Expect, label)
		default:
			return true
		}
		byPath[e.Path] = c
		return true
	})
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if data, err := k.read(path); err == nil && k.document(ctx, path) != nil {
			c := byPath[path]
			c.Name = "reviewed: " + path
			c.Path, c.Text = path, string(data)
			c.Partial = true
			cases = append(cases, c)
		}
	}
	return cases, err
}

// Regress compares a candidate with the version in use, and records the run. The prompt is tried only if it differs, or if withModel asks.
func (k *Knowledge) Regress(ctx context.Context, candidate extract.Tuning, client *llm.Client, withModel bool, progress func(string)) (it item.Item, err error) {
	current, err := k.Tuning(ctx)
	if err != nil {
		return it, err
	}
	facts := regress.Facts{Current: regress.VersionsOf(current), Candidate: regress.VersionsOf(candidate), Tuning: candidate}
	extractors, err := k.rivals(ctx, current, candidate, client, withModel)
	if err != nil {
		return it, err
	}
	cases, digest, err := k.cases(ctx)
	facts.Fixtures = digest
	if err != nil {
		return it, err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(extractors))) {
		for _, c := range cases {
			if name == extract.ByModel {
				progress("asking the model about " + c.Name)
			}
			result, err := regress.Compare(ctx, c, name, extractors[name][0], extractors[name][1], k.store.Redactor().Text)
			if err != nil {
				return it, err
			}
			facts.Cases = append(facts.Cases, result)
		}
	}
	id := event.ItemID(project.RandomHex(8))
	title := fmt.Sprintf("%s and %s against %s and %s", facts.Candidate.Rules, facts.Candidate.Prompt, facts.Current.Rules, facts.Current.Prompt)
	body := regress.Run{Content: item.Content{Type: regress.Type, Title: title}, Facts: facts}
	if err := k.store.Note(ctx, store.Draft{Item: id, Op: regress.OpRun, Body: body}); err != nil {
		return it, err
	}
	return k.item(ctx, id)
}

// rivals returns, by extractor, its current version and its candidate.
func (k *Knowledge) rivals(ctx context.Context, current, candidate extract.Tuning, client *llm.Client, withModel bool) (map[string][2]extract.Extractor, error) {
	was, wasErr := current.Rules.Extractor()
	now, err := candidate.Rules.Extractor()
	rivals := map[string][2]extract.Extractor{extract.ByRules: {was, now}}
	triesPrompt := withModel || current.Prompt != candidate.Prompt
	if err := cmp.Or(err, wasErr); err != nil || !triesPrompt {
		return rivals, err
	}
	if client == nil {
		return nil, problem.Invalid("no_model", "a prompt can only be tried on a model, and none is configured").
			WithHint("set ANNALS_MODEL_URL and ANNALS_MODEL, or leave the prompt as it is")
	}
	r, err := k.newRun(ctx, Options{})
	if err != nil {
		return nil, err
	}
	rivals[extract.ByModel] = [2]extract.Extractor{
		extract.Model{Client: client, Cache: answers{r}, Tuning: current}, extract.Model{Client: client, Cache: answers{r}, Tuning: candidate},
	}
	return rivals, nil
}

// Promote makes a run's candidate the version in use. The run must be no worse than the version in use now, on the cases as they are now.
func (k *Knowledge) Promote(ctx context.Context, name string) (it item.Item, err error) {
	err = k.store.Locked(ctx, func() error {
		h, err := k.store.Find(ctx, name)
		if err != nil {
			return err
		}
		facts := regress.FactsOf(h.Item)
		it = h.Item
		if facts == nil || it.Removed() {
			return problem.Invalid("not_a_run", "%s is a %s, and no regression run", it.ID, it.Type).WithHint("`annals list --type regression` shows the runs")
		}
		active, err := k.Tuning(ctx)
		if err != nil {
			return err
		}
		if it.Status == regress.Promoted && regress.VersionsOf(active) == facts.Candidate {
			return nil
		}
		_, digest, err := k.cases(ctx)
		const again = "`annals regress run` compares it again"
		switch {
		case err != nil:
			return err
		case !facts.NoWorse():
			var worse []string
			for _, r := range facts.Cases {
				if r.Worse {
					worse = append(worse, r.Name)
				}
			}
			return problem.Refused("worse", "the candidate is worse in: %s", strings.Join(worse, "; ")).WithHint("mend it; %s", again)
		case regress.VersionsOf(active) != facts.Current:
			return problem.Refused("outdated_run", "the version in use has changed since the run").WithHint(again)
		case digest != facts.Fixtures:
			return problem.Refused("outdated_run", "the cases have changed since the run").WithHint(again)
		}
		if _, err := k.store.Commit(ctx, store.Draft{Item: it.ID, Op: regress.OpPromoted, Body: regress.Promotion{Replaces: facts.Current}}); err != nil {
			return err
		}
		it, err = k.item(ctx, it.ID)
		return err
	})
	return it, err
}
