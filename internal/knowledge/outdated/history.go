package outdated

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"annals/internal/code"
	"annals/internal/store/git"
)

// maxCommits is how far back a removal is looked for.
const maxCommits = 5000

// codeFiles are the files whose history is searched for names.
const codeFiles = `*.go *.rs *.py *.pyi *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.vue *.svelte
	*.java *.kt *.scala *.cs *.c *.h *.cc *.cpp *.hpp *.m *.swift *.zig *.dart *.rb *.php *.ex *.exs *.lua *.sh *.bash *.ps1 *.proto *.tf *.mk
	*akefile *ustfile *Dockerfile *askfile.yml *askfile.yaml *package.json *composer.json *deno.json *mise.toml *.env.* *compose.yml *compose.yaml
	:(exclude)*.min.js :(exclude,glob)**/vendor/** :(exclude,glob)**/node_modules/** :(exclude,glob)**/dist/**`

// history is the commits behind a checkout.
type history struct {
	Checkout
	now     *tree
	head    string
	objects *git.Objects
	renames map[string]map[string]string // by commit, each file's new path
}

// search adds to found the latest removal of each name among some commits, or with "" in the uncommitted changes.
func (h *history) search(ctx context.Context, commits string, names []name, found map[name]*Removal) error {
	var paths []name
	words := newFinder()
	for _, n := range names {
		if n.kind == File {
			paths = append(paths, n)
		} else {
			words.add(n)
		}
	}
	return errors.Join(h.searchPaths(ctx, commits, paths, found), h.searchWords(ctx, commits, words, found))
}

// changes runs git for the changes in some commits, and calls visit with each line until that returns false.
func (h *history) changes(ctx context.Context, commits string, options []string, visit func(commit, line string) bool) error {
	args := []string{"-c", "core.quotePath=false"}
	if commits == "" {
		args = append(args, "diff-index", h.head)
	} else {
		args = append(args, "log", "--no-merges", "--no-show-signature", "--format=%x01%H", "--max-count="+strconv.Itoa(maxCommits), commits)
	}
	args = append(args, "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--ignore-submodules")
	running, stop := context.WithCancel(ctx)
	defer stop()
	var complaint bytes.Buffer
	cmd := git.Offline(h.Repo.Command(running, append(args, options...)...))
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("run git: %w", err)
	}
	commit, wanted := "", true
	for lines := bufio.NewReader(out); wanted; {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		line = strings.TrimSuffix(line, "\n")
		if id, isHeader := strings.CutPrefix(line, "\x01"); isHeader {
			commit = id
		} else if line != "" {
			wanted = visit(commit, line)
		}
	}
	if !wanted {
		stop()
	}
	if err := cmd.Wait(); err != nil && wanted {
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return errors.New(cmp.Or(first, err.Error()))
	}
	return nil
}

func (h *history) searchPaths(ctx context.Context, commits string, names []name, found map[name]*Removal) error {
	if len(names) == 0 {
		return nil
	}
	whole := map[string][]name{}    // by the path that they mean in full
	ifOfCode := map[string][]name{} // the same, for those that count only if it was a folder of source code
	byTail := map[string][]name{}   // by the end of a path
	for _, n := range names {
		// A bare name, or one under a folder such as .cache, may be that of a file which the program makes for its users.
		mayBeMade := !n.isLink && h.now.spelt[n] && !code.IsProgram(n.text)
		isBareOrHidden := !strings.Contains(n.text, "/") || n.text[0] == '.'
		isVague := !n.isLink && isBareOrHidden
		for _, place := range n.places() {
			switch {
			case !isVague, !mayBeMade && !h.now.tails[n.text]:
				whole[place] = append(whole[place], n)
			case !h.now.tails[n.text] && n.text[0] != '.': // a folder of source code is not made
				ifOfCode[place] = append(ifOfCode[place], n)
			}
		}
		isOutput := isVague && slices.Contains([]string{".txt", ".csv", ".log"}, path.Ext(n.text))
		if !n.isLink && !mayBeMade && !isOutput && !h.now.tails[n.text] {
			byTail[n.text] = append(byTail[n.text], n)
		}
	}
	return h.changes(ctx, commits, []string{"--name-only", "--diff-filter=D"}, func(commit, line string) bool {
		file := git.Unquote(line)
		kind := File
		for p := file; p != "." && !h.now.paths[p]; p, kind = path.Dir(p), Folder {
			named := whole[p]
			if kind == Folder && code.IsSource(file) && !isIncidental(file) {
				named = slices.Concat(named, ifOfCode[p])
			}
			// If all of a top folder went, a name that leaves it out is seldom about it.
			top, _, _ := strings.Cut(file, "/")
			topWent := top != file && !h.now.paths[top]
			if !topWent && !isIncidental(file) {
				for _, tail := range tailsOf(p) {
					named = slices.Concat(named, byTail[tail])
				}
			}
			for _, n := range named {
				found[n] = cmp.Or(found[n], &Removal{Commit: commit, Kind: kind, Path: p})
			}
		}
		return true
	})
}

func (h *history) searchWords(ctx context.Context, commits string, sought *finder, found map[name]*Removal) error {
	if sought.isEmpty() {
		return nil
	}
	options := append([]string{"--patch", "--unified=0", "--diff-filter=MD", "--src-prefix=a/", "--dst-prefix=b/", "--"}, strings.Fields(codeFiles)...)
	var file *codeFile // as it was before the change, and read only if it is needed
	var tried []name
	inHeader := false
	return h.changes(ctx, commits, options, func(commit, line string) bool {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
			file, tried = nil, nil
		case inHeader && strings.HasPrefix(line, "--- "):
			file = &codeFile{path: strings.TrimPrefix(git.Unquote(strings.TrimSuffix(line[len("--- "):], "\t")), "a/")}
		case strings.HasPrefix(line, "@@"):
			inHeader = false
		case !inHeader && line[0] == '-' && file != nil:
			for _, n := range sought.candidates(line[1:]) {
				if slices.Contains(tried, n) {
					continue
				}
				removal := &Removal{Commit: commit, Path: file.path}
				if tried == nil {
					file.text, _ = h.before(removal, file.path)
				}
				tried = append(tried, n)
				removal.Kind = file.defines(n)
				if removal.Kind != "" {
					found[n] = removal
					sought.remove(n)
				}
			}
		}
		return !sought.isEmpty()
	})
}

// parent names the last commit before a removal.
func (h *history) parent(r *Removal) string {
	if r.Commit == "" {
		return h.head
	}
	return r.Commit + "^"
}

// before returns a file as it was just before a removal, and whether there was one.
func (h *history) before(r *Removal, file string) (string, bool) {
	data, err := h.objects.Read(h.parent(r) + ":" + file)
	return string(data), err == nil
}

// after returns a file as a removal left it, or "".
func (h *history) after(r *Removal, file string) string {
	if r.Commit == "" {
		data, _ := h.Read(file)
		return string(data)
	}
	data, _ := h.objects.Read(r.Commit + ":" + file)
	return string(data)
}

func (h *history) subject(commit string) string {
	data, _ := h.objects.Read(commit)
	_, message, _ := strings.Cut(string(data), "\n\n")
	subject, _, _ := strings.Cut(message, "\n")
	return subject
}
