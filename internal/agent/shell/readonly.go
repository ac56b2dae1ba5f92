package shell

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// harmless lists the programs that write no file and start no other, whatever their arguments.
const harmless = `cat ls grep egrep fgrep head tail nl wc echo printf pwd cd pushd popd true false : test [ [[ read exit
	which type whoami id uname date sleep seq stat du df basename dirname realpath readlink cut tr tac rev paste column fold
	comm cmp diff jq od hexdump strings md5sum sha1sum sha256sum shasum printenv ps pgrep
	get-content gc get-childitem gci dir get-item get-location set-location select-string sls select-object
	measure-object test-path resolve-path write-output write-host out-string`

// readOnly reports whether c certainly changes no file and runs no project code.
func (c command) readOnly() bool {
	switch a := c.args; c.name {
	case "":
		return true
	case "env":
		return len(a) == 0
	case "set":
		return a.known()
	case "command":
		return text.Among(a.at(0), "-v -V")
	case "find":
		return a.known() && a.index("-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf") < 0
	case "fd":
		return a.lack("-x -X --exec-batch")
	case "rg":
		return a.lack("--pre --hostname-bin")
	case "sort", "tree":
		return a.lack("-o -R --output --compress-program")
	case "file":
		return a.lack("-C --compile")
	case "bat":
		return a.lack("--pager")
	case "uniq", "xxd": // their second operand is a file to write
		files := a.operands("")
		oneNamedFile := len(files) == 1 && files[0].kind == literal
		return a.known() && (len(files) == 0 || oneNamedFile)
	case "sed":
		scripts, _ := sedArguments(a)
		return a.lack("-i -I -f --in-place --file") && !slices.ContainsFunc(scripts, sedMayWrite)
	case "awk":
		return a.lack("-f -i -l -E -o -p -d --file --include --load --exec --profile --pretty-print --dump-variables") &&
			!slices.ContainsFunc(a, awkMayWrite)
	case "xargs":
		return xargsReadOnly(a)
	case "annals":
		return text.Among(a.at(0), "brief recall search list show status why capabilities version help --help --version") ||
			a.at(0) == "session" && text.Among(a.at(1), "list show file")
	}
	return text.Among(c.name, harmless)
}

// awkMayWrite reports whether an argument of awk could send output elsewhere or run a command.
func awkMayWrite(w word) bool {
	program := strings.NewReplacer(">=", "", "||", "").Replace(w.text)
	return strings.ContainsAny(program, ">|@") || strings.Contains(program, "system")
}

// xargsReadOnly reports whether xargs runs a program to which no input can do harm.
func xargsReadOnly(a arguments) bool {
	for len(a) > 0 && text.Among(a[0].text, "-0 -r -n1 -I{}") {
		a = a[1:]
	}
	return len(a) > 0 && text.Among(programName(a[0]), harmless)
}

// Formatters lists the programs that lay code out, other than those whose names end in "fmt" or "format".
const Formatters = "gofumpt goimports golines gci prettier dprint black isort yapf autopep8 stylua php-cs-fixer phpcbf pint csharpier ormolu"

// rewriters lists the programs, tasks and options whose job is to change files.
const rewriters = Formatters + ` rustfmt gofmt clang-format sed perl awk patch mv cp rm tee xargs find rsync
	fmt format fix autofix generate gen codegen tidy update upgrade install add remove
	-w -i -u --write --fix --in-place --apply --update --autocorrect pre-commit`

// rewrites reports whether the words of c, which is not read-only, say that it changes files.
func (c command) rewrites() bool {
	return text.Among(c.name, rewriters) || slices.ContainsFunc(c.args, func(w word) bool {
		parts := strings.Split(w.text, ":") // as in lint:fix
		return text.AnyAmong(parts, rewriters)
	})
}
