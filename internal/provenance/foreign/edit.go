package foreign

import (
	"cmp"
	"path"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
)

// edit is what an agent did to one file, on a machine that is not this one. Its paths have forward slashes.
type edit struct {
	agent.Edit
	dir    string // where the agent started, or ""
	time   time.Time
	writer *Claim
}

// editsIn returns the edits that an entry made, unless its call failed or was never seen to end.
func editsIn(source transcript.Source, e transcript.Entry, writer Claim) (edits []edit) {
	if e.Call == nil {
		return nil
	}
	if r := e.Call.Result; r == nil && source.Agent != agent.Cursor || r != nil && (r.Failed || r.Unfinished) {
		return nil // Cursor records no results
	}
	for _, one := range e.Call.Edits {
		one.Path = resolve(cmp.Or(e.Dir, source.Dir), e.Call.Dir, cmp.Or(one.MoveTo, one.Path))
		edits = append(edits, edit{one, resolve(source.Dir), e.Time, &writer})
	}
	return edits
}

// resolve joins paths of any system, starting afresh at each that is absolute.
func resolve(parts ...string) (joined string) {
	for _, part := range parts {
		part = strings.ReplaceAll(part, `\`, "/")
		if strings.HasPrefix(part, "/") || strings.Index(part, ":/") == 1 {
			joined = ""
		}
		joined = path.Join(joined, part)
	}
	return joined
}

// concerns reports whether the edit may be of a file in the repository. No transcript
// says where the repository was, but the agent started at its top or below.
func (e edit) concerns(file string) bool {
	root, ok := strings.CutSuffix(e.Path, "/"+file)
	return e.Path == file || ok && (e.dir == "" || strings.HasPrefix(e.dir+"/", root+"/"))
}
