package evidence

import (
	"context"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/store/git"
	"annals/internal/text"
)

// Passage is a sentence of a document, and the line that its paragraph has it on, from 1.
type Passage struct {
	Path string
	Line int
	Text string

	shared int // words, with the code
}

// Documents returns the sentences of a commit's documents that describe the value which a line of code sets, the
// most fitting first. One has to give the same number among the line's own words, or else name the constant.
func Documents(ctx context.Context, repo git.Repo, objects *git.Objects, commit, file, source string) (found []Passage) {
	const maxFiles, most = 30, 2
	v := valueOf(file, source)
	if v.number == "" && v.name == "" {
		return nil
	}
	args := []string{"grep", "--files-with-matches", "-z", "--no-color", "-I", "--word-regexp", "--fixed-strings"}
	for _, word := range []string{v.number, v.name} {
		if word != "" {
			args = append(args, "-e", word)
		}
	}
	// It exits with 1 when it finds nothing, and goes on past a document that is missing.
	out, _ := git.Run(git.Offline(repo.Command(ctx, append(args, commit, "--", "*.md", "*.mdx", "*.rst", "*.adoc")...)))
	names := slices.DeleteFunc(strings.Split(string(out), "\x00"), func(name string) bool {
		path := strings.TrimPrefix(name, commit+":")
		return path == "" || IsChangelog(path) || code.IsTest(path) || strings.HasPrefix(path, ".annals/") || strings.Contains(path, "vendor/")
	})
	for _, name := range names[:min(len(names), maxFiles)] {
		content, _ := objects.Read(name) // one that is too large says nothing
		found = append(found, v.describedIn(strings.TrimPrefix(name, commit+":"), string(content))...)
	}
	slices.SortStableFunc(found, func(a, b Passage) int { return b.shared - a.shared })
	return found[:min(len(found), most)]
}

// value is what a document may know a line by.
type value struct {
	number string
	name   string // of what is set, if it is made of several words
	words  text.Set
}

func valueOf(file, source string) (v value) {
	syntax := code.SyntaxOf(file)
	if syntax == nil {
		return v
	}
	var names []string
	assigned := ""
	for lexeme := range syntax.Lex(source) {
		word := source[lexeme.From:lexeme.To]
		switch {
		case lexeme.Kind == code.Word && !slices.Contains([]string{"const", "var", "let", "export", "static", "final", "self", "this", "return", "time"}, word):
			names = append(names, word)
		case word == "=" && len(names) == 1:
			assigned = names[0]
		case lexeme.Kind == code.Number && v.number == "" && word != "0" && word != "1":
			v.number = word
		}
		isLiteral := lexeme.Kind == code.Number || lexeme.Kind == code.String
		if isLiteral && len(text.SetOf(assigned)) > 2 { // the parts, and the whole
			v.name = assigned
		}
	}
	if !strings.ContainsAny(source, "=:<>") { // it neither sets nor compares a value, but passes one such as an HTTP status
		v.number = ""
	}
	v.words = text.SetOf(strings.Join(names, " "))
	return v
}

func (v value) describedIn(path, content string) (found []Passage) {
	line, fenced := 1, false
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(content, "\r\n", "\n"), "\n\n") {
		fences := strings.Count(paragraph, "```")
		isCode := fenced || fences > 0 || strings.HasPrefix(strings.TrimLeft(paragraph, "\n"), "    ")
		if !isCode {
			for _, p := range v.sentencesOf(paragraph) {
				p.Path, p.Line = path, line+p.Line
				found = append(found, p)
			}
		}
		line, fenced = line+strings.Count(paragraph, "\n")+2, fenced != (fences%2 == 1)
	}
	return found
}

// sentencesOf returns the sentences of a paragraph that describe the value, with lines that count from 0.
func (v value) sentencesOf(paragraph string) (found []Passage) {
	has := func(s, word string) bool {
		return word != "" && slices.ContainsFunc(text.Words(s, "_.-"), func(w string) bool { return strings.Trim(w, ".-") == word })
	}
	if !has(paragraph, v.number) && !has(paragraph, v.name) {
		return nil
	}
	for _, sentence := range sentencesOrRows(paragraph) {
		shared, key := text.SetOf(sentence).Shared(v.words), v.name
		needed := 2
		if len(v.number) == 1 {
			needed = 3 // a digit is in many sentences
		}
		if has(sentence, v.number) && shared >= needed {
			key = v.number
		}
		if has(sentence, key) {
			lines := strings.Split(paragraph, "\n")
			found = append(found, Passage{Line: max(slices.IndexFunc(lines, func(l string) bool { return has(l, key) }), 0), Text: sentence, shared: shared})
		}
	}
	return found
}

// sentencesOrRows splits a paragraph into its sentences, or a table into its rows.
func sentencesOrRows(paragraph string) (parts []string) {
	start := strings.TrimSpace(paragraph)
	if !strings.HasPrefix(start, "|") && !strings.HasPrefix(start, "+-") {
		return text.Sentences(paragraph)
	}
	for row := range strings.Lines(paragraph) {
		parts = append(parts, strings.Join(strings.Fields(row), " "))
	}
	return parts
}
