package why

import (
	"context"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/gate/task"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/text"
)

// maxQuote is how many bytes of a prompt, thought or message are quoted.
const maxQuote = 1500

// story is a session that has been read.
type story struct {
	session.Session
	ordered []session.Step
	mended  map[int][]trail.Test
}

// story returns a writer's session, or nil if this clone lacks it or its step.
func (e *explainer) story(w blame.Writer) *story {
	s, tried := e.loaded[w.Session]
	if !tried && w.Session != "" {
		if loaded, err := e.sessions.Session(w.Session); err == nil {
			s = &story{loaded, loaded.InOrder(), trail.Mended(loaded.Steps)}
		}
		e.loaded[w.Session] = s
	}
	if s == nil || w.Step < 1 || w.Step > len(s.Steps) {
		return nil
	}
	return s
}

func (s *story) quote(step session.Step) Quote {
	return Quote{Kind: string(step.Kind), Text: strings.TrimSpace(text.Cut(step.Text, maxQuote)), Citation: Cite(s.ID, step.Number)}
}

// around returns the steps before and after one, in the order in which they happened.
func (s *story) around(n int) (before, after []session.Step) {
	i := slices.IndexFunc(s.ordered, func(step session.Step) bool { return step.Number == n })
	return s.ordered[:i], s.ordered[i+1:]
}

// prompt returns what a step was asked for. A bare "yes" or "go on" stands for the prompt before it.
func (s *story) prompt(n int) (found *Quote) {
	const bareWords = 3
	before, _ := s.around(n)
	for _, step := range slices.Backward(before) {
		if !isPersonsPrompt(step) {
			continue
		}
		step.Text = agent.PersonsWords(step.Text)
		bare := len(strings.Fields(step.Text)) <= bareWords && len(step.Text) < 16
		if found == nil || !bare {
			found = new(s.quote(step))
		}
		if !bare {
			break
		}
	}
	return found
}

// reasoning returns the words that led to a step. Those from before the last failed
// test were about another try. If there are none, it returns what was said of the step afterwards.
func (s *story) reasoning(n int) (words []Quote) {
	const most = 2
	before, after := s.around(n)
	speaks := func(step session.Step) bool {
		return (step.Kind == session.Think || step.Kind == session.Say) && step.Subagent == s.Steps[n-1].Subagent && !isSmallTalk(step.Text)
	}
	pastCommand := false // a command lies between here and the step
	for _, step := range slices.Backward(before) {
		acts := step.Kind == session.Edit || step.Kind == session.Command || step.Kind == session.Test
		aboutAnother := acts && len(words) > 0                             // what was said before another action was about that one
		sentBack := step.Stopped && step.Subagent == s.Steps[n-1].Subagent // and so was wrong to stop
		if step.Kind == session.Prompt || sentBack || len(words) == most || aboutAnother || len(trail.Failing(step)) > 0 {
			break
		}
		if acts && step.Kind != session.Edit {
			pastCommand = true
		}
		// A thought may lead through commands to an edit. A message announces only the next action, or ends a turn.
		reaches := step.Kind == session.Think || !pastCommand
		if speaks(step) && reaches {
			words = slices.Insert(words, 0, s.quote(step))
		}
	}
	for _, step := range after {
		if len(words) > 0 || step.Kind == session.Prompt || len(trail.Failing(step)) > 0 {
			break
		}
		if step.Kind == session.Say && speaks(step) {
			words = append(words, s.quote(step))
		}
	}
	return words
}

// closing returns the message with which a step's turn ended, if there was one.
func (s *story) closing(n int) (words []Quote) {
	_, after := s.around(n)
	for _, step := range after {
		switch {
		case step.Subagent != s.Steps[n-1].Subagent:
		case step.Kind == session.Prompt:
			return words
		case step.Kind == session.Say && !isStatusReport(step.Text):
			words = []Quote{s.quote(step)}
		case step.Kind == session.Edit:
			words = nil
		}
	}
	return words
}

// read returns the files that were last read in a step's turn, before it.
func (s *story) read(n int) (files []Quote) {
	const most = 6
	before, _ := s.around(n)
	var paths []string
	for _, step := range slices.Backward(before) {
		turnBegins := step.Kind == session.Prompt && len(files) > 0
		if turnBegins || len(files) == most {
			break
		}
		if step.Kind == session.Read && !slices.Contains(paths, step.Path) {
			files, paths = slices.Insert(files, 0, Quote{string(step.Kind), step.Headline(200), Cite(s.ID, step.Number)}), append(paths, step.Path)
		}
	}
	return files
}

// intent returns what a writer was asked to do, or nil, and the number of its attempt if that was a task.
func (e *explainer) intent(ctx context.Context, w blame.Writer) (*Quote, int, error) {
	if w.Task != "" {
		h, err := e.ws.Store().Index.History(ctx, w.Task)
		if err != nil {
			return nil, 0, err
		}
		if facts := task.FactsOf(h.Item); facts != nil && !h.Item.Removed() {
			words := strings.TrimSpace(h.Item.Fields["ticket"] + " " + h.Item.Title + "\n" + h.Item.Fields["why"])
			attempt := slices.IndexFunc(facts.Attempts, func(a task.Attempt) bool { return a.Session == string(w.Session) })
			return &Quote{"task", words, string(w.Task)}, attempt + 1, nil
		}
	}
	if s := e.story(w); s != nil {
		return s.prompt(w.Step), 0, nil
	}
	return nil, 0, nil
}

// ownWords returns what an agent thought or said about the step that wrote some lines.
func (e *explainer) ownWords(w blame.Writer) []Quote {
	s := e.story(w)
	if s == nil {
		return nil
	}
	if words := s.reasoning(w.Step); len(words) > 0 {
		return words
	}
	return s.closing(w.Step) // the lines outlasted any failure, so the last word is about them too
}

// addIntent adds what the band's own writer was after, and said. For anyone but an agent that is the commit's message.
func (e *explainer) addIntent(ctx context.Context, b *Band) error {
	intent, number, err := e.intent(ctx, b.Writer)
	s := e.story(b.Writer)
	b.Intent = intent
	if b.Session != "" {
		b.Attempt = &Attempt{Number: number, Session: b.Session, Agent: string(b.Agent), Whole: s != nil}
	}
	if s != nil {
		b.Reasoning, b.Read = append(b.Reasoning, e.ownWords(b.Writer)...), append(b.Read, s.read(b.Step)...)
	}
	if prompt := agent.PersonsWords(b.Prompt); prompt != "" {
		b.Intent = &Quote{string(session.Prompt), prompt, b.Commit}
	}
	if c := e.commit(b.WrittenIn()); c != nil && !e.isCutOff(c.ID) {
		if b.Intent == nil {
			b.Intent = &Quote{"commit", c.Subject, c.ID}
		}
		if c.reason != "" && (b.Session == "" || len(b.Reasoning) == 0) {
			b.Reasoning = append(b.Reasoning, Quote{"commit", c.reason, c.ID})
		}
	}
	return err
}

// ReasonFor returns an agent's own words about one of its steps, or "".
func ReasonFor(s session.Session, step int) string {
	words := (&story{Session: s, ordered: s.InOrder()}).reasoning(step)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1].Text
}
