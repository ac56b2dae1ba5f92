package lesson

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/text"
)

// Snapshot is the lessons and rules of a graph. It is a Source.
type Snapshot struct {
	repositoryID, namespace string
	all                     Found
	keys                    map[item.Key][]event.ItemID
	lessons                 map[event.ItemID]Lesson
	rules                   map[event.ItemID]Rule
	words                   map[event.ItemID]text.Set // filled when first needed
}

func newSnapshot(repositoryID, namespace string, all Found) *Snapshot {
	s := &Snapshot{
		repositoryID: repositoryID, namespace: namespace, all: all,
		keys: map[item.Key][]event.ItemID{}, lessons: map[event.ItemID]Lesson{}, rules: map[event.ItemID]Rule{}, words: map[event.ItemID]text.Set{},
	}
	for _, l := range all.Lessons {
		if l.Superseded {
			continue
		}
		s.lessons[l.ID] = l
		keys := l.Keys()
		for _, symbol := range l.Symbols {
			keys = append(keys, declaring(nameOf(symbol)))
		}
		for _, link := range l.Links {
			keys = append(keys, index.LinkingTo(link.To))
		}
		for _, key := range keys {
			s.note(key, l.ID)
		}
	}
	for _, r := range all.Rules {
		s.rules[r.ID] = r
		for _, id := range r.Guards {
			s.note(index.LinkingTo(id), r.ID)
		}
	}
	return s
}

func (s *Snapshot) note(key item.Key, id event.ItemID) {
	if ids := s.keys[key]; len(ids) == 0 || ids[len(ids)-1] != id {
		s.keys[key] = append(ids, id)
	}
}

// Published reads the graph that refresh last wrote.
func Published(p *project.Project, c Contract) (*Snapshot, error) {
	const hint = "`annals refresh` publishes it; `--refresh live` needs none"
	dir, err := p.ViewDir(c.Paths, View)
	if err != nil {
		return nil, err
	}
	rel := path.Join(dir, GraphFile)
	place, err := p.Contain(rel)
	if err != nil {
		return nil, err
	}
	var graph struct {
		Renderer     int    `json:"renderer"`
		RepositoryID string `json:"repository_id"`
		Namespace    string `json:"namespace"`
		Nodes        []node `json:"nodes"`
	}
	data, err := os.ReadFile(place)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.Unavailable("not_published", "there is no %s", rel).WithHint(hint)
	}
	if err == nil {
		err = json.Unmarshal(data, &graph)
	}
	if err == nil && graph.Renderer != Renderer {
		err = errors.New("another renderer wrote it")
	}
	if err != nil {
		return nil, problem.Unavailable("bad_snapshot", "read %s: %w", rel, err).WithHint(hint)
	}
	var all Found
	for _, n := range graph.Nodes {
		if n.Lesson != nil && event.IsItemID(string(n.Lesson.ID)) {
			all.Lessons = append(all.Lessons, *n.Lesson)
		}
		if n.Rule != nil && event.IsItemID(string(n.Rule.ID)) {
			all.Rules = append(all.Rules, *n.Rule)
		}
	}
	return newSnapshot(graph.RepositoryID, graph.Namespace, all), nil
}

// IsOf reports whether the snapshot was published under a contract's identity.
func (s *Snapshot) IsOf(c Contract) bool {
	return s.repositoryID == c.Identity.RepositoryID && s.namespace == c.namespace()
}

// Size returns the number of its lessons.
func (s *Snapshot) Size() int { return len(s.all.Lessons) }

// Concerning implements Source.
func (s *Snapshot) Concerning(_ context.Context, asked string) (found Found, _ error) {
	overlaps := func(own string) bool { return item.Overlap(own, asked) }
	for _, l := range s.all.Lessons {
		if !l.Superseded && slices.ContainsFunc(l.routes(), overlaps) {
			found.Lessons = append(found.Lessons, l)
		}
	}
	for _, r := range s.all.Rules {
		if slices.ContainsFunc(r.Paths, overlaps) {
			found.Rules = append(found.Rules, r)
		}
	}
	return found, nil
}

// Keyed implements Source.
func (s *Snapshot) Keyed(_ context.Context, key item.Key, limit int) ([]event.ItemID, error) {
	ids := s.keys[key]
	if limit >= 0 {
		ids = ids[:min(len(ids), limit)]
	}
	return slices.Clone(ids), nil
}

// Worded implements Source.
func (s *Snapshot) Worded(_ context.Context, words string, limit int) ([]event.ItemID, error) {
	var ids []event.ItemID
	wanted, shared := text.SetOf(words), map[event.ItemID]int{}
	for id, l := range s.lessons {
		if s.words[id] == nil {
			s.words[id] = text.SetOf(l.prose())
		}
		shared[id] = wanted.Shared(s.words[id])
		if shared[id] > 0 {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b event.ItemID) int { return cmp.Or(cmp.Compare(shared[b], shared[a]), cmp.Compare(a, b)) })
	return ids[:min(len(ids), limit)], nil
}

// Get implements Source.
func (s *Snapshot) Get(_ context.Context, ids []event.ItemID) (found Found, _ error) {
	for _, id := range ids {
		if l, ok := s.lessons[id]; ok {
			found.Lessons = append(found.Lessons, l)
		}
		if r, ok := s.rules[id]; ok {
			found.Rules = append(found.Rules, r)
		}
	}
	return found, nil
}
