package outdated

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/knowledge/source"
)

// isNamesake reports whether a reference is to something else that is called the same as what was removed.
func (h *history) isNamesake(removal *Removal, r reference) bool {
	switch {
	case r.inManual && h.definesItself(r):
		return true
	case r.kind == Script:
		return h.runsProgram(removal, r) || h.runsElsewhere(r)
	case r.kind == File: // the reader has a setup.py too
		return r.inManual && !r.isLink && r.dir != "." && !strings.Contains(removal.Path, "/") && removal.Kind == File
	case r.kind == Symbol:
		return h.isImported(r) || h.isOtherSymbol(removal, r)
	}
	return false
}

// isImported reports whether a document's examples import a symbol from another project's package.
func (h *history) isImported(r reference) bool {
	d := h.Document(r.document)
	return d != nil && slices.ContainsFunc(d.Lines, func(line string) bool {
		names, module, _ := strings.Cut(line, " from ")
		module = strings.Trim(module, `"'; `)
		if !strings.HasPrefix(names, "import ") || !hasWhole(names, r.text) || module == "" || !isWordByte(module[0]) {
			return false
		}
		first, _, _ := strings.Cut(module, "/")
		return !h.now.paths[first] && !h.hasPackage(func(p nodePackage) bool { return p.Name == first })
	})
}

// isOtherSymbol reports whether a symbol of one word is too common for the removed one to be meant.
func (h *history) isOtherSymbol(removal *Removal, r reference) bool {
	if code.IsCompound(r.text) {
		return false
	}
	if r.module != "" {
		modules := strings.Split(strings.TrimSuffix(removal.Path, path.Ext(removal.Path)), "/")
		return !slices.Contains(modules, r.module)
	}
	definer, _ := h.before(removal, removal.Path)
	if code.IsCompound(r.owner) { // as in KeyFilter.Exec, where some other type lost its Exec
		return !strings.Contains(strings.ToLower(definer), strings.ToLower(r.owner))
	}
	// Any program has a variable called footer or result, so a plain word has to have been a function.
	isPlainWord := r.owner == "" && strings.Trim(r.text, "abcdefghijklmnopqrstuvwxyz") == "" && !strings.Contains(r.lineText, r.text+"(")
	return isPlainWord && !hasAnyWhole(definer, []string{r.text + "(", r.text + " = (", r.text + "<"})
}

// definesItself reports whether a flag or a target is one that the document's own examples define.
func (h *history) definesItself(r reference) bool {
	d := h.Document(r.document)
	return d != nil && slices.ContainsFunc(d.Blocks, func(b source.Block) bool {
		if b.Kind != source.Verbatim {
			return false
		}
		example := strings.Join(d.Lines[b.Start-1:b.End], "\n")
		switch r.kind {
		case Script:
			return hasAnyWhole(example, []string{"\n" + r.text + ":", "\n  " + r.text + ":\n"})
		case Flag:
			return hasAnyWhole(example, []string{`"` + r.text + `",`, `("--` + r.text, `('--` + r.text})
		}
		return false
	})
}

// runsProgram reports whether a command such as `yarn tsc` still works without its script, since a package has a program of that name.
func (h *history) runsProgram(removal *Removal, r reference) bool {
	if !regexp.MustCompile(`\b(pnpm|(yarn|bun)( run)?) +` + regexp.QuoteMeta(r.text)).MatchString(r.lineText) {
		return false
	}
	before, _ := h.before(removal, removal.Path)
	if program, _, _ := strings.Cut(readPackage([]byte(before)).Scripts[r.text], " "); program == r.text {
		return true
	}
	return h.hasPackage(func(p nodePackage) bool { return p.hasProgram(r.text) })
}

// runsElsewhere reports whether a script's paragraph names a folder that still has such a script, as "cd web" does.
func (h *history) runsElsewhere(r reference) bool {
	return slices.ContainsFunc(h.Files, func(file string) bool {
		dir := path.Dir(file)
		if dir == "." || !hasWhole(r.around, dir) || code.IsSource(file) {
			return false
		}
		data, _ := h.Read(file) // one that cannot be read has none
		return slices.Contains(scriptsOf(file, string(data)), r.text)
	})
}

func (h *history) hasPackage(fits func(nodePackage) bool) bool {
	return slices.ContainsFunc(h.Files, func(file string) bool {
		if path.Base(file) != "package.json" {
			return false
		}
		data, _ := h.Read(file) // one that cannot be read is empty
		return fits(readPackage(data))
	})
}

// nodePackage is a package.json.
type nodePackage struct {
	Name                                   string
	Bin                                    any // a path, or paths by name
	Scripts, Dependencies, DevDependencies map[string]string
}

func readPackage(data []byte) (p nodePackage) {
	_ = json.Unmarshal(data, &p) // what is broken stays empty
	return p
}

func (p nodePackage) hasProgram(name string) bool {
	if programs, isMap := p.Bin.(map[string]any); isMap && programs[name] != nil {
		return true
	}
	_, hasOneProgram := p.Bin.(string) // which is called as the package is
	isOwn := hasOneProgram && path.Base(p.Name) == name
	return isOwn || p.Dependencies[name] != "" || p.DevDependencies[name] != ""
}

// isIncidental reports whether a file is one that a document would not name without its folder:
// a test's data, a part of an example, or a part of the documents' own theme.
func isIncidental(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	if top == "doc" || top == "docs" {
		isTheme := strings.Contains(file, "/_") || !source.IsDocument(file)
		if isTheme {
			return true
		}
	}
	isTestData := code.IsTest(file) && !code.IsSource(file)
	return isTestData || isExample(file)
}

// isExample goes by the folder, since a file of code has no role.
func isExample(file string) bool {
	return source.RoleOf(path.Join(path.Dir(file), "README.md")) == source.Example
}
