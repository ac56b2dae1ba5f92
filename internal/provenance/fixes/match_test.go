package fixes

import (
	"bytes"
	"strings"
	"testing"
)

const pay = `"""Payments."""
import os


def colour(text, shade=None):
    """Paint the text.

    A shade is a number.
    """
    codes = [open_sequence(text)]
    if shade is not None:
        codes.append(lookup(shade, offset=30))
    return join(codes, text)


def share(amount, total, parts):
    weights = normalise(parts, precision=4)
    if total == 0:
        return [0 for _ in parts]
    scaled = [amount * w // total for w in weights]
    audit.record(amount, scaled)
    return scaled


def border(text, shade=None):
    lines = wrap(text, width=terminal_width())
    if shade is not None:
        lines = [tint(line, shade) for line in lines]
    return frame(lines)
`

const (
	check = "    if total == 0:\n        return [0 for _ in parts]\n"
	test  = "    if shade is not None:\n        codes"
	audit = "    audit.record(amount, scaled)\n"
)

// swapped returns pay with each of some texts replaced by the next.
func swapped(t *testing.T, pairs ...string) string {
	t.Helper()
	content := pay
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(content, pairs[i]) {
			t.Fatalf("there is no %q", pairs[i])
		}
		content = strings.ReplaceAll(content, pairs[i], pairs[i+1])
	}
	return content
}

func TestUndoes(t *testing.T) {
	var (
		falsy     = []string{test, "    if shade:\n        codes"}
		unchecked = []string{check, ""}
		rounded   = []string{audit, "    scaled = [round(part, digits) for part in scaled]\n" + audit}
		misplaced = []string{check, "", audit, check + audit}
		helper    = pay[strings.Index(pay, "def colour"):strings.Index(pay, "def share")]
		nested    = []string{"    return join(codes", "        return join(codes"}
	)
	for name, tc := range map[string]struct {
		bug, edit []string // what makes of pay the version before the fix, and the one after the edit
		undone    bool
	}{
		"the old test is back":         {falsy, falsy, true},
		"one line of a larger fix":     {[]string{test + ".append(lookup(shade, offset=30))", "    if shade:\n        try:\n            codes += table[shade]\n        except KeyError:\n            raise TypeError(shade)"}, falsy, true},
		"and reformatted":              {falsy, []string{test, "    if   shade :  # simpler\n        codes"}, true},
		"among other changes":          {falsy, append([]string{"precision=4", "precision=digits(parts) + 2", "frame(lines)", "frame(lines, double=True)"}, falsy...), true},
		"a check is gone":              {unchecked, unchecked, true},
		"a check of a larger fix goes": {[]string{check, "", "    weights = normalise(parts, precision=4)\n", "", "    scaled = [amount * w // total for w in weights]\n" + audit, ""}, unchecked, true},
		"a check is commented out":     {unchecked, []string{check, "    # if total == 0:\n    #     return [0 for _ in parts]\n"}, true},
		"a removed line is back":       {rounded, rounded, true},
		"a check is back too late":     {misplaced, misplaced, true},
		"a line is indented again":     {nested, nested, true},
		"the same edit elsewhere":      {falsy, []string{"    if shade is not None:\n        lines", "    if shade:\n        lines"}, false},
		"a variable is renamed":        {falsy, []string{"shade", "tone"}, false},
		"the test is said another way": {falsy, []string{test, "    if shade != None:\n        codes"}, false},
		"the test gets a name":         {falsy, []string{test, "    given = shade is not None\n    if given:\n        codes"}, false},
		"the test is widened":          {falsy, []string{test, "    if shade is not None and text:\n        codes"}, false},
		"a check moves up":             {unchecked, []string{check, "", "    weights =", check + "    weights ="}, false},
		"a check is rewritten":         {unchecked, []string{check, "    if not total:\n        return zeros(parts)\n"}, false},
		"a check moves to a helper":    {unchecked, []string{check, "    require_total(total)\n"}, false},
		"the division is made safe":    {unchecked, []string{check, "", "// total", "// max(total, 1)"}, false},
		"a check is wrapped":           {unchecked, []string{check, "    if (\n        total == 0\n    ):\n        return [\n            0 for _ in parts\n        ]\n"}, false},
		"the whole function goes":      {unchecked, []string{pay[strings.Index(pay, "def share"):strings.Index(pay, "def border")], ""}, false},
		"a fix's function goes":        {[]string{helper, ""}, []string{helper, ""}, true},
		"a fix's helper gives way":     {[]string{helper, "", audit, ""}, []string{helper, ""}, false},
		"and its use goes too":         {[]string{helper, "", audit, ""}, []string{helper, "", audit, ""}, true},
		"while it is still called":     {[]string{helper, ""}, []string{helper, "", "frame(lines)", "frame(colour(lines))"}, false},
		"the file is emptied":          {unchecked, []string{pay, ""}, false},
		"a fix to a docstring":         {[]string{"A shade is a number.", "A shade is a name."}, []string{"A shade is a number.", "A shade is a name."}, false},
		"a fix to the imports":         {[]string{"import os\n", ""}, []string{"import os\n", ""}, false},
	} {
		edit, undone := NewEdit("pay.py", pay, swapped(t, tc.edit...)), false
		for _, f := range Of(Fix{}, []Change{{"pay.py", swapped(t, tc.bug...), pay}}) {
			_, undone = edit.Undoes(f)
		}
		if undone != tc.undone {
			t.Errorf("%s: undone is %v", name, undone)
		}
	}
}

func TestTidyingAFixIsNotUndoingIt(t *testing.T) {
	const (
		open     = "package a\n\nimport (\n\t\"os\"\n\t\"strconv\"\n)\n\n"
		parse    = "func parse(u *User) (uint32, error) {\n\tid, err := strconv.ParseUint(u.ID, 10, 32)\n\treturn uint32(id), wrap(err, \"invalid id\", u.ID)\n}\n\n"
		head     = "func save(name string, flag int) error {\n\tname = filepath.Clean(root + name)\n"
		mask     = "\tif runtime.GOOS == \"windows\" && flag != 0 {\n\t\tflag &^= noFollow | noAtime\n\t}\n"
		local    = "\tmode, _ := modeOf(name, os.Getenv(\"UMASK\"))\n"
		middle   = "\tlog(name)\n\tcount(name)\n\ttouch(name)\n\tlock(name)\n"
		tail     = "\treturn write(name, flag, mode)\n}\n"
		class    = "class Archive {\n  run() {\n    return this.store(NAME)\n  }\n\n  store(name) {\n    return disk.put(name)\n  }\n"
		method   = "\n  private today(): string {\n    return new Date().toISOString().split('T')[0]\n  }\n"
		rust     = "fn count() {}\n\n#[cfg(test)]\nmod tests {\n    fn counts() {\n        assert_eq!(count(haystack), 262146);\n    }\n}\n"
		standing = open + parse + head + mask + local + middle + tail
	)
	with := func(content string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(content) }
	named := with(standing, mask, "\tphase := phaseOf(string(state.Phase))\n\tif phase.IsActive() {\n\t\treturn errBusy\n\t}\n")
	for name, tc := range map[string]struct {
		file, bug, fixed, edited string
		undone                   bool
	}{
		"the check goes":                {"a.go", with(standing, mask, ""), standing, with(standing, mask, ""), true},
		"a call takes its place":        {"a.go", with(standing, mask, ""), standing, with(standing, mask, "", "modeOf(name,", "modeOf(sanitize(name),"), false},
		"the fix only moved the check":  {"a.go", with(standing, mask, "", tail, mask+tail, "Clean", "Base"), standing, with(standing, mask, ""), false},
		"a mended function goes":        {"a.go", with(standing, parse, "func parse(name string) int {\n\treturn atoi(name)\n}\n\n"), standing, with(standing, parse, "", "\t\"strconv\"\n", ""), false},
		"a variable goes, and is used":  {"a.go", with(standing, local, "", "flag, mode)", "flag)"), standing, with(standing, local, ""), false},
		"its use goes too":              {"a.go", with(standing, local, "", "flag, mode)", "flag)"), standing, with(standing, local, "", "flag, mode)", "flag)"), true},
		"a check's variable is inlined": {"a.go", open + parse + head + tail, named, with(named, "\tphase := phaseOf(string(state.Phase))\n\tif phase.", "\tif state.Phase."), false},
		"a test beside the code":        {"a.rs", rust, with(rust, "262146", "262142"), rust, false},
		"a method gives way":            {"a.ts", class + "}\n", with(class, "NAME", "this.today()") + method + "}\n", with(class, "NAME", "localDate()") + "}\n", false},
	} {
		undone := false
		for _, f := range Of(Fix{}, []Change{{tc.file, tc.bug, tc.fixed}}) {
			_, undone = NewEdit(tc.file, tc.fixed, tc.edited).Undoes(f)
		}
		if undone != tc.undone {
			t.Errorf("%s: undone is %v", name, undone)
		}
	}
}

func TestAFixInALongStringOutlivesChangesToItsOtherLines(t *testing.T) {
	const script = "package a\n\nconst script = `\nsetup\nlocal words\n[Array]$Values = $Out\nshow $Values\none\ntwo\nthree\nfour\nfive\nexit 0\n`\n"
	later := strings.Replace(script, "exit 0", "exit 1", 1)
	bug := func(content string) string { return strings.Replace(content, "[Array]", "", 1) }
	fix := Of(Fix{}, []Change{{"a.go", bug(script), script}})[0]
	if _, undone := NewEdit("a.go", later, bug(later)).Undoes(fix); !undone {
		t.Error("its undoing is missed")
	}
	if _, undone := NewEdit("a.go", script, later).Undoes(fix); undone {
		t.Error("a change to another line undoes it")
	}
}

func TestATableFindsAFixByTheEditThatUndoesIt(t *testing.T) {
	bug := swapped(t, check, "")
	all := Of(Fix{Commit: "a"}, []Change{{"pay.py", bug, pay}})
	all = append(all, Of(Fix{Commit: "b"}, []Change{{"pay.py", swapped(t, "frame(lines)", "lines"), pay}})...)
	encoded := encodeTable("header", all)
	found, err := table{bytes.NewReader(encoded), int64(len(encoded))}.find(NewEdit("moved/on.py", pay, bug).keys())
	if err != nil || len(found) != 1 || found[0].Commit != "a" {
		t.Errorf("got %+v, %v", found, err)
	}
}

// FuzzTable checks that damage anywhere in a table gives an error or an answer, and never a panic.
func FuzzTable(f *testing.F) {
	f.Add(uint16(directorySize-2), []byte{0xff, 0xff}, uint16(0))
	f.Add(uint16(directorySize+8), []byte("{}"), uint16(40))
	bug := strings.Replace(pay, check, "", 1)
	whole, edit := encodeTable(nil, Of(Fix{}, []Change{{"pay.py", bug, pay}})), NewEdit("pay.py", pay, bug)
	f.Fuzz(func(_ *testing.T, at uint16, damage []byte, cut uint16) {
		encoded := bytes.Clone(whole[:len(whole)-int(cut)%len(whole)])
		copy(encoded[int(at)%len(encoded):], damage)
		damaged := table{bytes.NewReader(encoded), int64(len(encoded))}
		_, _ = damaged.all(new(any))
		found, _ := damaged.find(edit.keys())
		for _, fix := range found {
			edit.Undoes(fix)
		}
	})
}

// FuzzCompare checks that no change undoes itself.
func FuzzCompare(f *testing.F) {
	f.Add(pay, strings.Replace(pay, check, "", 1))
	f.Add("import (\n", "\r\n'''\n)")
	f.Add("a = 1", "a = 2\n\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, file := range []string{"a.py", "a.go"} {
			for _, fix := range Of(Fix{}, []Change{{file, before, after}}) {
				if _, undone := NewEdit(file, before, after).Undoes(fix); undone && len(fix.Hunks) == 1 {
					t.Errorf("in %s it undoes itself", file)
				}
			}
		}
	})
}
