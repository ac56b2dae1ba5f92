package fixes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// The index's files. Their number goes up whenever the same change would give other hashes, or other commits would count as fixes.
const (
	// historyFile is the clone's, and holds the fixes up to some commit. It is seldom written.
	historyFile = "fixes-2-history"
	// recentFile is the checkout's, and says how its own history differs from that.
	recentFile = "fixes-2-recent"
	// othersFile is the clone's, and holds the fixes of sessions and records.
	othersFile = "fixes-2-others"
)

const (
	// hurriedDepth is how many new commits a hook reads.
	hurriedDepth = 300
	// maxDrift is how many fixes and lost commits recentFile may hold before historyFile is written anew.
	maxDrift = 500
)

// Index holds the fixes that a checkout's edits are compared with. It is a
// function of the history, the sessions and the ledger, so its files may be deleted at any time.
type Index struct {
	repo                    git.Repo
	history, recent, others string // "" if nothing can be kept
}

// Open returns a checkout's index. It reads nothing yet.
func Open(p *project.Project) Index {
	common, checkout := p.StateDirs()
	if common == "" {
		return Index{repo: p.Repo}
	}
	return Index{p.Repo, filepath.Join(common, historyFile), filepath.Join(checkout, recentFile), filepath.Join(common, othersFile)}
}

// historyHeader says what historyFile was read from.
type historyHeader struct {
	Tip string `json:"tip"`
	// Depth stands for where a shallow clone ends.
	Depth string `json:"depth"`
}

// recentHeader says how a checkout's history differs from historyFile's.
type recentHeader struct {
	Base historyHeader `json:"base"`
	Tip  string        `json:"tip"`
	// Lost holds the short ids of commits that the checkout no longer has, and Reverted those that each revert names.
	Lost     []string            `json:"lost,omitempty"`
	Reverted map[string][]string `json:"reverted,omitempty"`
	// Gaps says that a hook had no time for some commits.
	Gaps bool `json:"gaps,omitempty"`
}

func shortID(commit string) string { return commit[:min(len(commit), 12)] }

func (r recentHeader) isReverted(f Fix) bool {
	for _, ids := range r.Reverted {
		for _, id := range ids {
			if strings.HasPrefix(f.Commit, id) || strings.HasPrefix(f.Merge, id) {
				return true
			}
		}
	}
	return false
}

func readHeader(file string, header any) error {
	return withTable(file, func(t table) error {
		_, err := t.header(header)
		return err
	})
}

func readTable(file string, header any) (fixes []Fix, err error) {
	err = withTable(file, func(t table) error {
		fixes, err = t.all(header)
		return err
	})
	return fixes, err
}

func writeTable(file string, header any, fixes []Fix) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return project.WriteFile(file, encodeTable(header, fixes), 0o600)
}

// IsBehind reports whether HEAD has moved since the last update. It starts no process.
func (ix Index) IsBehind(ctx context.Context) bool {
	var recent recentHeader
	_ = readHeader(ix.recent, &recent) // without one, it is behind
	return ix.recent != "" && recent.Tip != ix.repo.Commit(ctx)
}

// Update brings the history's fixes up to HEAD. After the first time it mostly reads only the commits that are new.
func (ix Index) Update(ctx context.Context) error {
	head := ix.repo.Commit(ctx)
	if head == "" || ix.history == "" {
		return nil
	}
	boundary, _ := os.ReadFile(filepath.Join(ix.repo.CommonDir, "shallow")) // a whole clone has none
	base := historyHeader{Tip: head, Depth: event.Digest(string(boundary))}
	recent, fixes := ix.readRecent()
	if recent.Base.Depth == base.Depth && !recent.Gaps && len(fixes)+len(recent.Lost) <= maxDrift {
		// If git has pruned the old tip, this fails and everything is read again.
		if ix.follow(ctx, recent, fixes, head, 10*maxDrift) == nil {
			return nil
		}
	}
	h, err := readHistory(ctx, ix.repo, head)
	if err != nil {
		return err
	}
	fixes, err = h.fixes(ctx, ix.repo)
	if err != nil {
		return err
	}
	if err := writeTable(ix.history, base, fixes); err != nil {
		return err
	}
	return writeTable(ix.recent, recentHeader{Base: base, Tip: head}, nil)
}

// UpdateBriefly is Update for a hook: it reads only the latest commits, and leaves any others to the next Update.
func (ix Index) UpdateBriefly(ctx context.Context) error {
	head := ix.repo.Commit(ctx)
	if head == "" || ix.history == "" {
		return nil
	}
	recent, fixes := ix.readRecent()
	err := ix.follow(ctx, recent, fixes, head, hurriedDepth)
	if err != nil && ctx.Err() == nil { // git may have pruned the old tip
		return ix.follow(ctx, recentHeader{Base: recent.Base, Gaps: true}, nil, head, hurriedDepth)
	}
	return err
}

// readRecent returns recentFile, or an empty one if it is absent, damaged, or rests on another historyFile than the present one.
func (ix Index) readRecent() (recentHeader, []Fix) {
	var base historyHeader
	if readHeader(ix.history, &base) != nil {
		base = historyHeader{}
	}
	var recent recentHeader
	fixes, err := readTable(ix.recent, &recent)
	if err != nil || recent.Base != base {
		return recentHeader{Base: base, Tip: base.Tip}, nil
	}
	return recent, fixes
}

// follow takes recentFile from its tip to head, reading at most depth commits.
func (ix Index) follow(ctx context.Context, recent recentHeader, fixes []Fix, head string, depth int) error {
	if recent.Tip == head && !ix.IsBehind(ctx) {
		return nil
	}
	limit := fmt.Sprint("--max-count=", depth)
	revisions := []string{limit, head}
	if git.IsID(recent.Tip) {
		lost, err := ix.repo.Lines(ctx, "rev-list", limit, recent.Tip, "^"+head, "--")
		if err != nil {
			return err
		}
		for _, id := range lost {
			recent.Lost = append(recent.Lost, shortID(id))
			delete(recent.Reverted, id)
		}
		recent.Lost = slices.Compact(slices.Sorted(slices.Values(recent.Lost)))
		recent.Gaps = recent.Gaps || len(lost) == depth
		fixes = slices.DeleteFunc(fixes, func(f Fix) bool { return slices.Contains(lost, f.Commit) })
		revisions = append(revisions, "^"+recent.Tip)
	}
	h, err := readHistory(ctx, ix.repo, revisions...)
	if err != nil {
		return err
	}
	gained, err := h.fixes(ctx, ix.repo)
	if err != nil {
		return err
	}
	maps.Copy(h.reverted, recent.Reverted)
	recent.Tip, recent.Reverted = head, h.reverted
	recent.Gaps = recent.Gaps || len(h.commits) == depth
	return writeTable(ix.recent, recent, append(gained, fixes...))
}

// Sources returns the sessions and records whose fixes the index holds, each with the state that it was read in.
func (ix Index) Sources() map[string]string {
	var states map[string]string
	_ = readHeader(ix.others, &states) // without them, all are read again
	return states
}

// SetSources replaces the fixes of some sessions or records. One whose state is given as "" is dropped.
func (ix Index) SetSources(states map[string]string, fixes []Fix) error {
	if ix.others == "" || len(states) == 0 {
		return nil
	}
	var known map[string]string
	others, err := readTable(ix.others, &known)
	if err != nil || known == nil {
		known, others = map[string]string{}, nil
	}
	maps.Copy(known, states)
	maps.DeleteFunc(known, func(_, state string) bool { return state == "" })
	others = slices.DeleteFunc(others, func(f Fix) bool {
		_, replaced := states[f.Source]
		return replaced
	})
	all := slices.Concat(fixes, others)
	return writeTable(ix.others, known, all[:min(len(all), MaxFixes)])
}

// Undone returns the fixes that an edit undoes. It starts no process. A file of
// the index that proves damaged is removed, so that the next update writes it again.
func (ix Index) Undone(e Edit) (undone []Undoing, err error) {
	keys := e.keys()
	if len(keys) == 0 || ix.history == "" {
		return nil, nil
	}
	for _, file := range []string{ix.recent, ix.history, ix.others} {
		var found []Fix
		readErr := withTable(file, func(t table) (err error) {
			found, err = t.find(keys)
			return err
		})
		if errors.Is(readErr, errDamaged) {
			readErr = errors.Join(readErr, os.Remove(file))
		}
		if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
		for _, f := range found {
			if u, ok := e.Undoes(f); ok && ix.stands(f, file) {
				undone = append(undone, u)
			}
		}
	}
	return undone, err
}

// stands reports whether a fix from one of the index's files is in this checkout's history, and not reverted there.
func (ix Index) stands(f Fix, file string) bool {
	if f.Commit == "" {
		return true
	}
	var recent recentHeader
	_ = readHeader(ix.recent, &recent) // a new worktree has none yet
	lost := file == ix.history && slices.Contains(recent.Lost, shortID(f.Commit))
	return !lost && !recent.isReverted(f)
}
