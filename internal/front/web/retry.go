package web

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app"
	"annals/internal/problem"
)

// retryScreen says why a form was refused, above the form as it was sent, so that nothing has to be typed again.
// A script shows the reason beside the original instead, and takes from this one whatever is marked as offered.
func (f sentForm) retryScreen(err error) screen {
	const title = "That did not work"
	e := *problem.From(err)
	e.Message, e.Hint = f.inFormWords(e.Message), f.inFormWords(e.Hint)
	var fields g.Group
	switch e.Code {
	case "no_base", "missing_commit":
		f.PostForm.Del("onto")
		fields = append(fields, Div(Data("offer", ""), ontoBox()))
	case "outside_quotes":
		fields = append(fields, Label(Class("check"), Data("offer", ""), Input(Type("checkbox"), Name("outside"), Value("yes")), txt(labelOf("outside"))))
	}
	for _, name := range slices.Sorted(maps.Keys(f.PostForm)) {
		switch {
		case name == statusField || strings.HasPrefix(name, wasPrefix):
			fields = append(fields, Div(Data("offer", ""), hidden(name, f.typed(name))))
		case strings.HasPrefix(name, "_") || slices.Contains([]string{"id", "as", "type", "step", "keep", "event", "occurrence"}, name):
			fields = append(fields, hidden(name, f.typed(name)))
		default:
			fields = append(fields, longBox(name, "", f.typed(name)))
		}
	}
	return screen{title: title, body: g.Group{
		f.failure(H1(txt(title)), &e),
		Section(Class("card"), ID("retry"), action(f.capability, nil, fields, primary("Send it again"))),
	}}
}

// flagPattern matches a command in backquotes, or a flag with the word before it and the placeholder after it.
var flagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]*`|\"[^\"]*\"|(with |give )?--([a-z-]+)(?: ([a-z_]+)=[^ ;,]*| [A-Z][A-Z=]*\\b)?")
})

// inFormWords rewords a message so that it names the form's boxes where it named flags.
func (f sentForm) inFormWords(message string) string {
	params := f.capabilities[f.capability].Params()
	return flagPattern().ReplaceAllStringFunc(message, func(match string) string {
		groups := flagPattern().FindStringSubmatch(match)
		verb, flag, field := groups[1], groups[2], groups[3]
		i := slices.IndexFunc(params, func(p app.Param) bool { return flag != "" && p.Flag == flag })
		if i < 0 {
			return match
		}
		name := params[i].Name
		if field != "" {
			name = "fields." + field
		}
		return map[string]string{"with ": "in ", "give ": "fill in "}[verb] + "“" + labelOf(name) + "”"
	})
}
