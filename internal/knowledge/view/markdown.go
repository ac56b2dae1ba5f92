package view

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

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
			if level = "###"; s.Group != group {
				fmt.Fprintf(&out, "\n## %s\n", s.Group)
			}
		}
		group = s.Group
		fmt.Fprintf(&out, "\n%s %s\n\n", level, inline(s.Title))
		v.writeStatements(&out, s, root)
		if last := i+1 == len(v.Sections) || v.Sections[i+1].Group != group; last && group != "" && v.LeftOut != "" {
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
	return out.String()
}

// Nothing says why a view has no section.
func (v View) Nothing() string {
	if v.Name == Changes {
		return "Nothing that is in force has changed since then."
	}
	return "There is nothing to show: no atom or record of the kinds that it draws on is in force. `annals ingest` reads the project's documents, and `annals add` records what they do not say."
}

func (v View) writeStatements(out *strings.Builder, s Section, root string) {
	if len(s.Statements) == 0 {
		out.WriteString("*What this section cited has changed. `annals ingest` reads it again.*\n")
	}
	for i, st := range s.Statements {
		switch {
		case s.numbered:
			fmt.Fprintf(out, "%d. ", i+1)
		case !s.Prose:
			out.WriteString("- ")
		}
		if st.Label != "" {
			fmt.Fprintf(out, "**%s:** ", strings.ToUpper(st.Label[:1])+st.Label[1:])
		}
		var cites []string
		for _, id := range st.Cites {
			cites = append(cites, v.link(id, root))
		}
		fmt.Fprintf(out, "%s (%s)%s\n", inline(st.Text), strings.Join(cites, ", "), s.Aside(st))
	}
	if s.LeftOut > 0 {
		fmt.Fprintf(out, "\n*Left out: %d more.*\n", s.LeftOut)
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
	return fmt.Sprintf("%s:%d", path.Base(s.Path), s.Start)
}

func (v View) link(id event.ItemID, root string) string {
	s := v.Sources[id]
	if s.Path == "" || s.Outside {
		return text.Markdown(v.Place(id))
	}
	target := url.URL{Path: root + s.Path, Fragment: fmt.Sprint("L", s.Start)}
	if s.End > s.Start {
		target.Fragment += fmt.Sprint("-L", s.End)
	}
	return fmt.Sprintf("[%s](%s)", text.Markdown(v.Place(id)), strings.NewReplacer("(", "%28", ")", "%29").Replace(target.String()))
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
