package web

import (
	"fmt"
	"path/filepath"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/problem"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/why"
)

// forked is a fork that was made, and the instruction that was typed for it.
type forked struct {
	sessioncmd.ForkOutput
	instruction string
}

func forkForm(id session.ID, step session.Step) g.Node {
	return fold("Fork from here", action("session.fork", input{"id": id, "step": step.Number},
		longBox("instruction", "what the agent is to do differently", "", Required()),
		box("dir", "a new one for the worktree, outside this checkout", filepath.Join("..", fmt.Sprintf("fork-%.8s-%d", id, step.Number)), Required()),
		g.If(step.Base == "" && step.Imported, ontoBox()),
		primary("Fork")))
}

// ontoBox asks for the revision to fork onto, when the one that the session stood on is unknown or absent.
func ontoBox() g.Node {
	return box("onto", "a commit or branch; the one that the session stood on is not known here", "HEAD")
}

func forkPage(v *visit) (screen, error) {
	s := screen{title: "Forked", area: "Sessions"}
	o := v.outcomes.find(v.PathValue("key"))
	if o == nil || o.fork == nil {
		return s, problem.NotFound("not_found", "the server has forgotten this fork since it was made").WithHint("`git worktree list` shows where it is")
	}
	f := o.fork
	v.notices = o.warnings
	s.body = g.Group{H1(txt("Forked")), card("",
		P(txt("A new worktree stands as things did at"), citation(why.Cite(f.Parent.Session, f.Parent.Step)), txt(". Start the agent there:")),
		Pre(Class("command"), TabIndex("0"), txt(f.Command)),
		Dl(Class("facts"),
			row(labelOf("instruction"), Span(Class("kept"), txt(f.instruction))),
			row(labelOf("dir"), Code(txt(f.Dir))),
			row("Starts from", citation(f.Commit)),
			g.If(len(f.Conflicts) > 0, row("With conflict markers", txt(strings.Join(f.Conflicts, ", ")))),
			g.If(len(f.Missing) > 0, row("Changed, but not kept", txt(strings.Join(f.Missing, ", ")))),
			row("To undo it", Code(txt("git worktree remove --force "+text.ShellQuote(f.Dir))))))}
	return s, nil
}
