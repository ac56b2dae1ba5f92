package view

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"annals/internal/store/event"
	"annals/internal/text"
)

// Markdown renders a view. Root leads from the file that will hold it to the repository's top, as "../" does.
// States are left out, since they say how far this one clone has read.
func (v View) Markdown(root string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", v.Title)
	if len(v.Sections) == 0 {
		fmt.Fprintf(&out, "\n%s\n", v.Nothing())
	}
	group := ""
	for i, s := range v.Sections {
		level := "##"
		if s.Group != "" {
			level = "###"
			if s.Group != group {
				fmt.Fprintf(&out, "\n## %s\n", s.Group)
			}
		}
		group = s.Group
		fmt.Fprintf(&out, "\n%s %s\n\n", level, inline(s.Title))
		v.writeStatements(&out, s, root)
		endsGroup := i+1 == len(v.Sections) || v.Sections[i+1].Group != group
		if endsGroup && group != "" && v.LeftOut != "" {
			fmt.Fprintf(&out, "\n*Left out: %s.*\n", v.LeftOut)
			v.LeftOut = ""
		}
	}
	if v.LeftOut != "" {
		fmt.Fprintf(&out, "\n*Left out: %s.*\n", v.LeftOut)
	}
	if len(v.Figures) > 0 {
		out.WriteString("\n## Coverage\n\n| | |\n|---|--:|\n")
	}
	for _, f := range v.Figures {
		fmt.Fprintf(&out, "| %s | %d |\n", f.Name, f.Value)
	}
	if len(v.Notes) > 0 {
		fmt.Fprintf(&out, "\n*Not in this view:*\n\n> %s\n", strings.Join(v.Notes, "\n>\n> "))
	}
	if v.Invitation != "" {
		fmt.Fprintf(&out, "\n%s\n", v.Invitation)
	}
	return out.String()
}

// Nothing says why a view has no section.
func (v View) Nothing() string {
	if v.noFacts && v.allRead {
		return "There is nothing to show: the documents were read, and state no requirement, decision or risk. `annals add` records what they do not say."
	}
	if v.noFacts {
		return "There is nothing to show: no atom or record is in force. " +
			"`annals ingest` reads the project's documents, and `annals add` records what they do not say."
	}
	return cmp.Or(map[Name]string{
		Changes:   "Nothing that is in force has changed since then.",
		Tasks:     "There is no task to show: no document plans any work, and no requirement is recorded as missing.",
		Features:  "There is no feature to show: no README lists any, and no document has requirements.",
		Decisions: "There is no decision to show: none was found in the documents. `annals add decision` records one.",
	}[v.Name], "There is no requirement to show: none was found in the documents. `annals add requirement` records one.")
}

// More says how much a section leaves out, and where that is to be found.
func (s Section) More() string {
	if s.rest == "" {
		return fmt.Sprintf("Left out: %d more.", s.LeftOut)
	}
	return fmt.Sprintf("Left out: %d more; see `%s`.", s.LeftOut, s.rest)
}

func (v View) writeStatements(out *strings.Builder, s Section, root string) {
	if len(s.Statements) == 0 {
		out.WriteString("*What this section cited has changed. `annals ingest` reads it again.*\n")
	}
	for i, st := range s.Statements {
		switch {
		case s.numbered:
			fmt.Fprintf(out, "%d. ", i+1)
		case i == s.written && s.Prose:
			out.WriteString("\n- ")
		case i >= s.written:
			out.WriteString("- ")
		}
		if st.Label != "" {
			fmt.Fprintf(out, "*(%s)* ", inline(st.Label))
		}
		said := leading(inline(st.Text))
		if st.Topic != "" {
			said = "**" + inline(st.Topic) + "**" + afterTopic + inline(strings.TrimPrefix(st.Text, st.Topic+afterTopic))
		}
		var cites []string
		for _, id := range st.Cites {
			cites = append(cites, v.link(id, root))
		}
		fmt.Fprintf(out, "%s (%s)%s\n", said, strings.Join(cites, ", "), s.Aside(st))
	}
	if s.LeftOut > 0 {
		fmt.Fprintf(out, "\n*%s*\n", s.More())
	}
}

// Aside returns what a derived task waits on and how it is named, or "" for any other statement.
func (s Section) Aside(st Statement) string {
	var places []string
	for _, id := range st.After {
		places = append(places, fmt.Sprint(1+slices.IndexFunc(s.Statements, func(other Statement) bool { return other.ID == id })))
	}
	aside := ""
	if len(places) > 0 && s.numbered {
		aside = " After " + strings.Join(places, " and ") + "."
	}
	switch {
	case st.Task != "":
		return fmt.Sprintf("%s Adopted as task `%.8s`.", aside, st.Task)
	case st.ID != "":
		return fmt.Sprintf("%s `%.8s`", aside, st.ID)
	}
	return ""
}

// Numbered reports whether its statements are in an order that matters.
func (s Section) Numbered() bool { return s.numbered }

// Place names where a cited item stands, in few words.
func (v View) Place(id event.ItemID) string {
	s := v.Sources[id]
	if s.Path == "" {
		return fmt.Sprintf("record %.8s", id)
	}
	// A name that many files have needs its folder.
	name := path.Base(s.Path)
	common := slices.Contains([]string{"readme", "index", "main", "doc"}, strings.ToLower(strings.TrimSuffix(name, path.Ext(name))))
	for _, other := range v.Sources {
		isNamesake := other.Path != s.Path && path.Base(other.Path) == name
		common = common || isNamesake
	}
	if common {
		name = path.Join(path.Base(path.Dir(s.Path)), name)
	}
	return fmt.Sprintf("%s:%d", name, s.Start)
}

func (v View) link(id event.ItemID, root string) string {
	s := v.Sources[id]
	if s.Path == "" || s.Outside {
		return text.Markdown(text.Line(v.Place(id), 200))
	}
	target := url.URL{Path: root + s.Path, Fragment: fmt.Sprint("L", s.Start)}
	if s.End > s.Start {
		target.Fragment += fmt.Sprint("-L", s.End)
	}
	// A forge shows these rendered, with no lines to go to, unless it is asked not to.
	if slices.Contains([]string{".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc"}, strings.ToLower(path.Ext(s.Path))) {
		target.RawQuery = "plain=1"
	}
	const longest = 32
	place := v.Place(id)
	if at := strings.LastIndex(place, ":"); utf8.RuneCountInString(place[:at]) > longest {
		place = strings.TrimRight(string([]rune(place)[:longest*3/4]), "-_. ") + "…" + place[at:]
	}
	return fmt.Sprintf("[%s](%s)", text.Markdown(text.Line(place, 200)), strings.NewReplacer("(", "%28", ")", "%29").Replace(target.String()))
}

// leading keeps text at the start of a line from opening a list.
func leading(s string) string {
	rest := strings.TrimLeft(s, "0123456789")
	isBullet := strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+")
	endsNumber := strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")
	isNumbered := rest != s && endsNumber
	if isBullet || isNumbered {
		return s[:len(s)-len(rest)] + `\` + rest
	}
	return s
}

// inline makes a user's text safe as Markdown, but keeps its code spans, inside which nothing is markup.
func inline(s string) string {
	parts := strings.Split(text.Line(s, 4000), "`")
	if len(parts)%2 == 0 || strings.Contains(s, "``") {
		parts = []string{text.Line(s, 4000)}
	}
	for i := 0; i < len(parts); i += 2 {
		parts[i] = text.Markdown(parts[i])
	}
	return strings.Join(parts, "`")
}
