// Package session keeps each conversation with an agent as a git history of its
// own: one ref for the session and one commit for each step, in a private bare
// repository beside the project's.
//
// A hook only stores the content of changed files and appends to the session's
// journal. Commits are made from the journal later, all at once, when the
// session stops or is first read. docs/sessions.md gives the stored format.
package session

import (
	"path/filepath"
	"sync"
	"time"

	"annals/internal/agent"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/redact"
)

// ID identifies a session: 16 hexadecimal digits, the same in every clone.
type ID string

// IDOf returns the id of the session that an agent knows by its own id.
func IDOf(name agent.Name, agentSession string) ID {
	return ID(event.Digest("session/1", string(name), agentSession))
}

// refPrefix is outside refs/heads, so that no ordinary push, fetch or log meets a session.
const refPrefix = "refs/annals/sessions/"

// Ref returns the session's ref, in the session store and on a remote.
func (id ID) Ref() string { return refPrefix + string(id) }

// formatVersion is the version of a step's commit.
const formatVersion = 1

// Summary is what is known of a session without reading its steps.
type Summary struct {
	ID           ID         `json:"id"`
	Agent        agent.Name `json:"agent"`
	AgentSession string     `json:"agent_session" jsonschema:"the agent's own id"`
	Title        string     `json:"title" jsonschema:"the start of its first prompt"`
	Branch       string     `json:"branch,omitempty"`
	StartedAt    time.Time  `json:"started_at"`
	UpdatedAt    time.Time  `json:"updated_at"`
	StepCount    int        `json:"step_count"`
	Parent       *Parent    `json:"parent,omitempty" jsonschema:"the moment that it was forked from"`
}

// Parent is the moment that a session was forked from.
type Parent struct {
	Session ID  `json:"session"`
	Step    int `json:"step"`
}

// Kind says what a step did.
type Kind string

// The kinds of step.
const (
	Prompt  Kind = "prompt"
	Think   Kind = "think"
	Say     Kind = "say"
	Read    Kind = "read"
	Edit    Kind = "edit"
	Command Kind = "command"
	Test    Kind = "test"
	Tool    Kind = "tool"
	Outside Kind = "outside" // a file changed, and not by this session
)

// Origin says how a file came to change.
type Origin string

// The origins.
const (
	ByAgent     Origin = "agent"     // an edit tool wrote it
	ByCommand   Origin = "command"   // it changed while one of the agent's commands ran
	ByOutside   Origin = "outside"   // it changed between steps, or git brought it
	ByAmbiguous Origin = "ambiguous" // it changed while others were at work too
)

// Step is one thing that happened in a session.
type Step struct {
	Number   int       `json:"step"`
	Kind     Kind      `json:"kind" jsonschema:"prompt, think, say, read, edit, command, test, tool or outside"`
	Commit   string    `json:"commit" jsonschema:"the step's own commit in the session store"`
	Path     string    `json:"path"`
	Call     string    `json:"call" jsonschema:"shared by the steps of one tool call"`
	Time     time.Time `json:"time"`
	Base     string    `json:"base,omitempty" jsonschema:"the project's commit that it stood on"`
	Follows  *int      `json:"follows,omitempty" jsonschema:"for a step that arrived late, the one that it came after (0 for the start)"`
	Subagent string    `json:"subagent,omitempty"`
	Imported bool      `json:"imported,omitempty" jsonschema:"it came from a transcript, and not from a hook"`

	Tool    string `json:"tool,omitempty"`
	Text    string `json:"text,omitempty" jsonschema:"the prompt, thought or message, or a tool's input"`
	Stopped bool   `json:"stopped,omitempty" jsonschema:"the agent meant to end its turn with this message"`

	Start int `json:"start,omitempty" jsonschema:"the first line read"`
	End   int `json:"end,omitempty" jsonschema:"the last line read"`

	Change

	Command string `json:"command,omitempty"`
	Dir     string `json:"dir,omitempty" jsonschema:"the folder that the command ran in: absent for the root, and .. for one outside the repository"`
	Exit    *int   `json:"exit_code,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Output  string `json:"output,omitempty"`
	// Unfinished steps prove nothing.
	Unfinished bool `json:"unfinished,omitempty" jsonschema:"the command was declined, cut short or left running"`

	Passed  *bool        `json:"passed,omitempty"`
	Tests   []TestResult `json:"tests,omitempty"`
	Content string       `json:"content,omitempty" jsonschema:"a digest of the work tree that the tests ran on"`
}

// Elsewhere is the Dir of a command that ran outside the repository.
const Elsewhere = ".."

// Change is what an edit or outside step did to its file.
type Change struct {
	Origin Origin `json:"origin,omitempty" jsonschema:"agent, command, outside or ambiguous"`
	Before string `json:"before,omitempty" jsonschema:"the file's blob before; absent if there was no file"`
	After  string `json:"after,omitempty" jsonschema:"its blob after; absent if it was deleted"`
	Mode   string `json:"mode,omitempty" jsonschema:"git's mode, if it is not a plain file"`
	// Uncaptured says why Before and After are not known.
	Uncaptured string `json:"uncaptured,omitempty" jsonschema:"why the file's content was not kept"`
	// Patch is all that a transcript tells of an edit whose file could not be rebuilt.
	Patch string `json:"patch,omitempty"`
}

// Why a file's content may not be kept.
const (
	uncapturedIgnored  = "ignored"
	uncapturedOutside  = "outside the repository"
	uncapturedTooLarge = "too large"
	uncapturedUnknown  = "not in the transcript"
)

// Captured reports whether the step holds a file's content before and after.
func (c Change) Captured() bool { return c.Origin != "" && c.Uncaptured == "" }

// TestResult is how one test ended.
type TestResult struct {
	Module string `json:"module,omitempty"`
	Name   string `json:"name"`
	Result string `json:"result" jsonschema:"passed, failed or skipped"`
}

// Store is the sessions of one clone, as seen from one of its checkouts.
type Store struct {
	project *project.Project
	// objects is the bare repository of sealed steps.
	objects  git.Repo
	format   func() git.Format
	redactor func() *redact.Redactor
}

// Open returns the sessions of a checkout's clone. It touches no file.
func Open(p *project.Project) *Store {
	return &Store{
		project:  p,
		objects:  git.Bare(filepath.Join(project.CommonState(p.Repo), "sessions.git")),
		format:   sync.OnceValue(p.Format),
		redactor: sync.OnceValue(func() *redact.Redactor { return redact.New(redact.EnvSecrets(p.Root)...) }),
	}
}

// GitDir returns the bare repository that holds the sessions, for stock git to read.
func (s *Store) GitDir() string { return s.objects.GitDir }

// journals returns the folder that holds a folder for each session recorded in this clone.
func (s *Store) journals() string {
	common, _ := s.project.StateDirs()
	return filepath.Join(common, "journals")
}
