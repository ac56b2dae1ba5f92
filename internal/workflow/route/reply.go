package route

import (
	"strings"

	"annals/internal/agent"
	"annals/internal/text"
)

// maxContext is the most that all repositories together tell at once, in bytes: under every agent's own limit.
const maxContext = 8000

// Join returns the replies so far with a target's added. What comes from away says so, since its paths and ids are its own.
func (t Target) Join(all, own agent.Reply) agent.Reply {
	source := ""
	if t.Away {
		source = "(From the repository at " + text.Line(t.Project.Root, 300) + "; give annals that folder with -C.)"
	}
	if room := maxContext - len(all.Context) - len(source) - len("\n\n"); len(own.Context) > room {
		cut := text.Cut(own.Context, max(room, 0))
		own.Context = cut[:strings.LastIndexByte(cut, '\n')+1]
	}
	join := func(before, more string) string {
		if more == "" {
			return before
		}
		return strings.TrimSpace(before + "\n" + strings.TrimSpace(more) + "\n" + source)
	}
	return agent.Reply{
		Context: join(all.Context, own.Context), Deny: join(all.Deny, own.Deny),
		Block: join(all.Block, own.Block), Warning: join(all.Warning, own.Warning),
	}
}
