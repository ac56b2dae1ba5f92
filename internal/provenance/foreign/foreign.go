// Package foreign reads and writes other tools' accounts of who wrote which lines:
// it reads git-ai notes and Entire checkpoints, and writes git-ai notes and Agent Trace records.
//
// Whoever can push to a repository can write what is read here, so all of it is bounded and redacted.
package foreign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/store/git"
	"annals/internal/store/redact"
	"annals/internal/text"
)

// The sources of claims.
const (
	GitAI  = "git-ai"
	Entire = "entire"
)

// Bounds, in bytes, on what a claim says.
const (
	maxName   = 200
	maxPrompt = 2000
)

// Version is a file as one commit holds it. Commit is a whole id.
type Version struct{ Commit, Path string }

// Claim is another tool's word on who wrote some lines.
type Claim struct {
	Start, End int    // lines of the version, from 1 and inclusive
	Source     string // GitAI or Entire
	Human      string // set if the source says that a person wrote them; what follows is then empty

	Agent, AgentSession, Model string
	Prompt                     string // what led to the lines, or "" if that cannot be told
}

// Reader reads what the other tools have written in one repository. It fetches nothing.
type Reader struct {
	// ready is closed once the fields down to redactor are set.
	ready    chan struct{}
	repo     git.Repo
	refs     refs
	objects  *objects // nil if neither tool has written here
	openErr  error
	redactor *redact.Redactor

	wanted  map[Version][]int
	cleaned map[Claim]*Claim
	damage  []string
	gaps    int // how often something was damaged or absent
}

// Open returns a Reader, which gets ready beside the caller's own work. It starts
// one git process in a repository that neither tool has written to, and otherwise two.
func Open(ctx context.Context, repo git.Repo) *Reader {
	r := &Reader{ready: make(chan struct{}), repo: repo, cleaned: map[Claim]*Claim{}}
	go func() {
		defer close(r.ready)
		r.openErr = r.open(ctx)
	}()
	return r
}

func (r *Reader) open(ctx context.Context) (err error) {
	r.refs, err = findRefs(ctx, r.repo)
	if err != nil || r.refs.none() {
		return err
	}
	r.objects, err = openObjects(ctx, r.repo)
	if err != nil {
		return err
	}
	r.redactor = redact.New(redact.EnvSecrets(r.repo.Root)...)
	for _, tip := range r.refs.notes {
		r.objects.tree(tip) // every note is looked up there
	}
	return nil
}

// Close ends the Reader's process.
func (r *Reader) Close() {
	<-r.ready
	if r.objects != nil {
		r.objects.close()
	}
}

// Read returns the claims on each version that has any, given the lines of it that are wanted, from 1, or nil for all.
// Claims on other lines may be left out. They are in order, do not overlap, and lie within the file.
// Where both tools claim a line, git-ai's word stands.
//
// Damaged notes and checkpoints are passed over and named in the error, and the claims returned with it are sound.
func (r *Reader) Read(ctx context.Context, wanted map[Version][]int) (map[Version][]Claim, error) {
	<-r.ready
	claims := map[Version][]Claim{}
	if r.objects == nil || len(wanted) == 0 {
		return claims, r.openErr
	}
	r.wanted = wanted
	versions := slices.SortedFunc(maps.Keys(wanted), func(a, b Version) int { return strings.Compare(a.Commit+a.Path, b.Commit+b.Path) })
	commits := byCommit(versions)
	noted := r.readNotes(ctx, commits)
	checkpointed, err := r.readCheckpoints(ctx, commits)
	for _, v := range versions {
		if runs := noted[v].filledFrom(checkpointed[v]).runs(); runs != nil {
			claims[v] = runs
		}
	}
	return claims, errors.Join(err, r.objects.err, r.damageError())
}

// commitFiles is a commit, and the files that are asked about in it.
type commitFiles struct {
	id    string
	paths []string
}

// byCommit groups versions, leaving out those that name no commit.
func byCommit(versions []Version) []*commitFiles {
	var commits []*commitFiles
	known := map[string]*commitFiles{}
	for _, v := range versions {
		if !git.IsID(v.Commit) {
			continue
		}
		if known[v.Commit] == nil {
			known[v.Commit] = &commitFiles{id: v.Commit}
			commits = append(commits, known[v.Commit])
		}
		known[v.Commit].paths = append(known[v.Commit].paths, v.Path)
	}
	return commits
}

// clean returns a claim's writer in a form that is safe to keep and show.
func (r *Reader) clean(raw Claim) *Claim {
	if known := r.cleaned[raw]; known != nil {
		return known
	}
	c := raw
	r.cleaned[raw] = &c
	for _, name := range []*string{&c.Human, &c.Agent, &c.AgentSession, &c.Model} {
		*name = text.Line(r.redactor.Text(*name), maxName)
	}
	c.Prompt = text.Cut(text.Safe(r.redactor.Text(strings.TrimSpace(c.Prompt))), maxPrompt)
	return &c
}

// skip notes that something damaged was passed over.
func (r *Reader) skip(what string, err error) {
	r.gaps++
	r.damage = append(r.damage, what+" ("+text.Line(r.redactor.Text(err.Error()), maxName)+")")
}

func (r *Reader) damageError() error {
	const named = 5
	if len(r.damage) == 0 {
		return nil
	}
	list := strings.Join(r.damage[:min(named, len(r.damage))], "; ")
	if more := len(r.damage) - named; more > 0 {
		list += fmt.Sprintf("; and %d more", more)
	}
	return errors.New("passed over " + list)
}

// writers holds the writer of each line of a file, or nil where none is known. Start and End are unset.
type writers []*Claim

// filledFrom returns w with its gaps filled from other, which also adds its prompts where both name one session.
func (w writers) filledFrom(other writers) writers {
	w = append(w, make(writers, max(len(other)-len(w), 0))...)
	for i, c := range other {
		if c == nil {
			continue
		}
		sameSession := w[i] != nil && c.AgentSession != "" && w[i].AgentSession == c.AgentSession
		if w[i] == nil || sameSession {
			w[i] = c
		}
	}
	return w
}

// runs returns a claim for each stretch of lines with one writer.
func (w writers) runs() []Claim {
	var claims []Claim
	for i, c := range w {
		if c == nil {
			continue
		}
		if i == 0 || w[i-1] == nil || *w[i-1] != *c {
			claims = append(claims, *c)
			claims[len(claims)-1].Start = i + 1
		}
		claims[len(claims)-1].End = i + 1
	}
	return claims
}
