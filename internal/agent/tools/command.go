package tools

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
	"annals/internal/text"
)

// commandOf returns the command line that a call runs. Cline takes several, which are put on a line each.
func commandOf(args loose.Object) (string, []agent.Edit) {
	if !args.Has("commands") {
		return command(args.Get("command", "cmd"))
	}
	var lines []string
	for each := range oneOrMany(args.Get("commands")) {
		words := []string{cmp.Or(each.Text(), each.Object().Text("command"))}
		for arg := range each.Object().Get("args").Items() {
			words = append(words, text.ShellQuote(arg.Text()))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "\n"), nil
}

// oneOrMany yields the elements of a list, or a value that is none.
func oneOrMany(v loose.Value) iter.Seq[loose.Value] {
	if v.IsString() || v.Object() != nil {
		return slices.Values([]loose.Value{v})
	}
	return v.Items()
}

// command returns the command line that v gives as a string or as a list of
// arguments. A list that only applies a patch gives its edits instead.
func command(v loose.Value) (string, []agent.Edit) {
	if v.IsString() {
		return v.Text(), nil
	}
	var argv []string
	for arg := range v.Items() {
		argv = append(argv, arg.Text())
	}
	switch n := len(argv); {
	case n == 2 && argv[0] == "apply_patch":
		return "", parsePatch(argv[1])
	case n >= 3 && isShell(argv[0]) && slices.Contains([]string{"-c", "-lc", "-Command", "/c"}, argv[n-2]):
		return argv[n-1], nil
	}
	for i, arg := range argv {
		argv[i] = text.ShellQuote(arg)
	}
	return strings.Join(argv, " "), nil
}

// LocalPath returns the path of a file or folder that may be given as a file URL.
func LocalPath(s string) string {
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "file" {
		return s
	}
	if len(u.Path) > 2 && u.Path[2] == ':' { // as in /C:/src
		return u.Path[1:]
	}
	return u.Path
}

func isShell(program string) bool {
	name := strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe")
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd"}, name)
}
