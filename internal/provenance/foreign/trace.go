package foreign

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"
)

const traceVersion = "0.1.0"

type traceRecord struct {
	Version   string      `json:"version"`
	ID        string      `json:"id"`
	Timestamp string      `json:"timestamp"`
	VCS       traceVCS    `json:"vcs"`
	Files     []traceFile `json:"files"`
}

type traceVCS struct {
	Type     string `json:"type"`
	Revision string `json:"revision"`
}

type traceFile struct {
	Path          string              `json:"path"`
	Conversations []traceConversation `json:"conversations"`
}

type traceConversation struct {
	Contributor traceContributor `json:"contributor"`
	Ranges      []traceRange     `json:"ranges"`
	Related     []traceLink      `json:"related,omitempty"`
}

type traceContributor struct {
	Type  string `json:"type"`
	Model string `json:"model_id,omitempty"`
}

type traceRange struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

type traceLink struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// Trace returns the commit's Agent Trace record, as one line of JSON.
func (c Commit) Trace() []byte {
	r := traceRecord{traceVersion, uuidOf(c.ID), c.Time.UTC().Format(time.RFC3339), traceVCS{"git", c.ID}, []traceFile{}}
	for _, path := range slices.Sorted(maps.Keys(c.Files)) {
		file := traceFile{Path: path}
		for _, group := range byWriter(c.Files[path]) {
			file.Conversations = append(file.Conversations, conversationOf(group))
		}
		if file.Conversations != nil {
			r.Files = append(r.Files, file)
		}
	}
	out, _ := json.Marshal(r) // strings and numbers always encode
	return append(out, '\n')
}

// conversationOf describes the claims of one writer.
func conversationOf(claims []Claim) traceConversation {
	t := traceConversation{Contributor: traceContributor{Type: "human"}}
	if c := claims[0]; c.Human == "" {
		t.Contributor = traceContributor{"ai", c.Model}
		t.Related = []traceLink{{"session", "annals:agent/" + url.PathEscape(c.Agent) + "/" + url.PathEscape(c.AgentSession)}}
	}
	for _, c := range claims {
		t.Ranges = append(t.Ranges, traceRange{c.Start, c.End})
	}
	return t
}

// uuidOf derives a UUID from a commit's id. It is of version 8, which RFC 9562 gives to those made with SHA-256.
func uuidOf(commit string) string {
	b := sha256.Sum256([]byte("annals agent-trace " + commit))
	b[6], b[8] = b[6]&0x0f|0x80, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}
