// Package atom is a statement extracted from a source, with verbatim evidence.
// Its fold holds all the evidence that was ever found; which of it still stands
// depends on the work tree, and is worked out when the atom is read.
package atom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Type is the type of an atom's item.
const Type = "atom"

// The operations on an atom.
const (
	OpExtracted event.Op = "atom.extracted"
	OpRelated   event.Op = "atom.related"
	OpReviewed  event.Op = "atom.reviewed"
)

// Evidence is one place where a source says what an atom says.
type Evidence struct {
	// Path is relative to the repository, absolute for a source outside it, or "stdin:" and a digest.
	Path    string `json:"path"`
	Start   int    `json:"start" jsonschema:"a line"`
	End     int    `json:"end" jsonschema:"a line, inclusive"`
	Snippet string `json:"snippet"`
	Stale   bool   `json:"stale" jsonschema:"the source no longer says it"`

	Chunk         string  `json:"chunk_id"`
	ChunkHash     string  `json:"chunk_hash"`
	RawHash       string  `json:"raw_hash"`
	SanitizedHash string  `json:"sanitized_hash"`
	Blob          string  `json:"blob" jsonschema:"git's id of the source's bytes when it was read"`
	Confidence    float64 `json:"confidence"`
	Indirect      bool    `json:"indirect,omitempty"`
	Outside       bool    `json:"outside,omitempty" jsonschema:"the source is no part of the repository"`
	// Under holds the headings above it.
	Under     []string `json:"under,omitempty"`
	Extractor string   `json:"extractor"`

	// Status is the one that the source gives the atom, in StatusSnippet if that is elsewhere than Snippet.
	Status        string `json:"status"`
	StatusSnippet string `json:"status_snippet,omitempty"`
	// Decision is the atom that the source is the record of, if it is a decision record.
	Decision  event.ItemID `json:"decision,omitempty"`
	Relations []Relation   `json:"relations,omitempty"`

	Key    string     `json:"-"` // of its event
	Domain string     `json:"-"` // the one that its event gives the atom
	Place  item.Place `json:"-"`
}

// Where returns the place of a quote, as FILE:LINE.
func (e Evidence) Where() string { return e.Path + ":" + strconv.Itoa(e.Start) }

// Identify returns what makes evidence the same when its source is read again. Lines have no part in it.
func (e Evidence) Identify() string {
	relations, _ := event.Marshal(e.Relations) // plain data always encodes
	return event.Digest(e.Extractor, e.Path, strconv.FormatBool(e.Outside), Canonical(e.Snippet), e.Status, Canonical(e.StatusSnippet),
		string(e.Decision), string(relations), strings.Join(e.Under, "\n"))
}

// Extracted is the body of OpExtracted. An atom has one for each piece of evidence.
type Extracted struct {
	item.Content
	Statement
	Fingerprint string        `json:"fingerprint"`
	Claims      []claim.Claim `json:"claims,omitempty"`
	Evidence    Evidence      `json:"evidence"`
	Ingestion   event.ItemID  `json:"ingestion"`
	// Outside is the evidence's own, where the store looks for it before it saves the event.
	Outside bool `json:"outside,omitempty"`
}

// Related is the body of OpRelated: a link that an ingestion found.
type Related struct {
	item.Link
	// Evidence is the key of the evidence that says so, if the link holds only while that does.
	Evidence  string       `json:"evidence,omitempty"`
	Ingestion event.ItemID `json:"ingestion"`
}

// State is what a review can change.
type State struct {
	Status     string  `json:"status"`
	Title      string  `json:"title"`
	Body       string  `json:"body"`
	Confidence float64 `json:"confidence"`
	Verified   bool    `json:"verified,omitempty"`
	// By is the item that it was merged into, or superseded by.
	By event.ItemID `json:"by,omitempty"`
}

// The actions of a review.
const (
	Confirm     = "confirm"
	Edit        = "edit"
	Dismiss     = "dismiss"
	MakeOld     = "obsolete"
	Investigate = "investigate"
	Merge       = "merge"
	Resolve     = "resolve"
)

// Reviewed is the body of OpReviewed.
type Reviewed struct {
	Action string `json:"action"`
	Why    string `json:"why,omitempty"`
	Before State  `json:"before"`
	After  State  `json:"after"`
	// To is After.By, where the store looks for what to save with the event.
	To event.ItemID `json:"to,omitempty"`
	// Ingestion is the one that first found the atom.
	Ingestion event.ItemID `json:"ingestion"`
}

// Facts is what an atom has beyond an item.
type Facts struct {
	Statement
	Confidence  float64       `json:"confidence"`
	Verified    bool          `json:"verified" jsonschema:"a person has confirmed it"`
	Edited      bool          `json:"edited,omitempty" jsonschema:"a person has reworded it"`
	Fingerprint string        `json:"fingerprint"`
	Claims      []claim.Claim `json:"claims"`
	Evidence    []Evidence    `json:"evidence"`
	Ingestion   event.ItemID  `json:"ingestion" jsonschema:"the one that first found it"`

	Related  []Related `json:"-"`
	Reviewed bool      `json:"-"`
	// Verdict is the status that a review gave it, or "". By is the item that it then gave way to.
	Verdict string       `json:"-"`
	By      event.ItemID `json:"-"`
}

// FactsOf returns an item's facts, or nil if it is no atom.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// Quotes reports whether evidence that stands lies in some lines of a file.
func (f *Facts) Quotes(path string, start, end int) bool {
	return slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return e.Path == path && !e.Stale && e.Start <= end && start <= e.End })
}

// The kinds of key whose values are of use by themselves.
const (
	KeySource     = "source"
	KeyFeature    = "feature"
	KeyDuplicated = "duplicate of"
	// KeySuperseded is the kind that records use too, so that either may supersede the other.
	KeySuperseded = Supersedes
)

// OfKind is the key of the atoms of a kind.
func OfKind(kind Kind) item.Key { return item.Key{Kind: "atom", Value: string(kind)} }

// ProjectWide is the key of the atoms whose documents speak of the whole project.
func ProjectWide() item.Key { return item.Key{Kind: "atom", Value: "project-wide"} }

// Mentioning is the key of the atoms that name an entity in one of its spellings.
func Mentioning(name string) item.Key { return item.Key{Kind: "mentions", Value: NameKey(name)} }

// Part folds and lists atoms.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{
			item.DerivedOp[Extracted](OpExtracted, item.Creates), item.DerivedOp[Related](OpRelated, item.Changes), item.OpOf[Reviewed](OpReviewed, item.Changes),
		},
		Fold: fold,
		List: list,
	}
}

func fold(it *item.Item, steps []item.Step) {
	f := &Facts{Claims: []claim.Claim{}}
	for _, step := range steps {
		switch body := step.Body.(type) {
		case *Extracted:
			if len(f.Evidence) == 0 {
				f.Statement, f.Fingerprint, f.Ingestion = body.Statement, body.Fingerprint, body.Ingestion
				f.Claims = append(f.Claims, body.Claims...)
			}
			body.Evidence.Key, body.Evidence.Domain, body.Evidence.Place = step.Key, body.Domain, step.Place
			f.Evidence = append(f.Evidence, body.Evidence)
			f.Confidence = max(f.Confidence, body.Evidence.Confidence)
		case *Related:
			// What an atom links to is saved with it, and mere support would draw in far too much.
			f.Related = append(f.Related, *body)
			if body.Type != Supports && !slices.Contains(it.Links, body.Link) {
				it.Links = append(it.Links, body.Link)
			}
		case *Reviewed:
			f.review(it, body)
		}
	}
	it.Detail, it.Status = f, f.Verdict
	if f.Verdict == "" {
		it.Status = StatusBy(f.Evidence)
	}
	if link := (item.Link{Type: Duplicates, To: f.By}); f.Verdict == Merged && !slices.Contains(it.Links, link) {
		it.Links = append(it.Links, link)
	} else if f.Verdict == Superseded && f.By != "" {
		it.Links = append(it.Links, item.Link{Type: SupersededBy, To: f.By})
	}
}

// review applies what a review changed, and only that, so that two on different branches both count.
func (f *Facts) review(it *item.Item, r *Reviewed) {
	f.Reviewed = true
	if r.After.Title != r.Before.Title {
		it.Title = r.After.Title
	}
	if r.After.Body != r.Before.Body {
		f.Edited = true
		f.Body = r.After.Body
		f.Claims = append([]claim.Claim{}, claim.Of(r.After.Body)...)
	}
	switch r.Action {
	case Edit:
	case Confirm:
		f.Verified = true
		f.Verdict, f.By = "", ""
		f.Confidence = max(f.Confidence, r.After.Confidence)
	default:
		f.Verdict, f.By = r.After.Status, r.After.By
	}
}

// StatusBy returns the status that evidence gives. An atom is in force if any source has it so.
func StatusBy(evidence []Evidence) string {
	order := []string{Active, Proposed, Superseded, Rejected}
	best := len(order) - 1
	for _, e := range evidence {
		if i := slices.Index(order, e.Status); i >= 0 {
			best = min(best, i)
		}
	}
	return order[best]
}

// Worth says how much an atom is worth knowing, from 0 to about 1,000.
func (f *Facts) Worth() int {
	weight := cmp.Or(map[Kind]float64{Decision: 600, Requirement: 500, Risk: 450, DomainSignal: 400, Unknown: 300, Claim: 250}[f.Kind], 100)
	isItsRecord := func(e Evidence) bool { return e.Decision != "" && strings.HasPrefix(f.Fingerprint, string(e.Decision)) }
	if f.Verified || slices.ContainsFunc(f.Evidence, isItsRecord) {
		weight *= 1.3
	}
	if f.Severity == "high" || f.Severity == "critical" {
		weight *= 1.3
	}
	if f.Has(TagScenario) {
		weight /= 2
	}
	if len(f.Evidence) > 0 && !f.Verified {
		weight *= source.RoleOf(f.Evidence[0].Path).Weight()
	}
	return int(weight * f.Confidence)
}

func list(it item.Item) item.Listing {
	f := FactsOf(it)
	l := item.Listing{Keys: []item.Key{OfKind(f.Kind)}, Terms: map[string]int{}}
	if it.Status == Active {
		l.Rank = f.Worth()
	}
	if f.Verdict != Dismissed && f.Verdict != Obsolete {
		text.Count(l.Terms, it.Title, 1)
		text.Count(l.Terms, f.Body+" "+f.Domain+" "+strings.Join(f.Keywords, " "), 1)
	}
	for _, e := range f.Evidence {
		l.Keys = append(l.Keys, item.Key{Kind: KeySource, Value: e.Path})
		if source.IsProjectWide(e.Path) && !slices.Contains(l.Keys, ProjectWide()) {
			l.Keys = append(l.Keys, ProjectWide())
		}
	}
	if f.Has(TagFeature) && f.Domain != "" && it.Status == Active {
		l.Keys = append(l.Keys, item.Key{Kind: KeyFeature, Value: f.Domain})
	}
	for _, m := range f.Entities {
		for _, name := range append([]string{m.Name}, m.DependsOn...) {
			l.Keys = append(l.Keys, Mentioning(name))
		}
	}
	for _, link := range it.Links {
		switch link.Type {
		case Duplicates:
			l.Keys = append(l.Keys, item.Key{Kind: KeyDuplicated, Value: string(link.To)})
		case Supersedes:
			l.Keys = append(l.Keys, item.Key{Kind: KeySuperseded, Value: string(link.To)})
		}
	}
	return l
}
