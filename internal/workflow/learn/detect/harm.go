package detect

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"annals/internal/testrun"
	"annals/internal/text"
)

// harmful reports whether a command bypasses a guard, destroys or publishes something. It errs towards yes:
// a fix that is not learnt costs a failed command, and one that is wrongly learnt is run in every session.
func harmful(c Command) bool {
	return c.redirect || escalates(c) || bypasses(c) || destroys(c) || reachesLiveSystem(c)
}

// reachesLiveSystem reports whether a command's settings point at production, or at a host other than this one.
func reachesLiveSystem(c Command) bool {
	settings := slices.Concat(c.Env, c.flags(), []string{c.Source})
	if c.activates() || c.Words[0] == "export" {
		settings = c.Words
	}
	return slices.ContainsFunc(settings, func(setting string) bool {
		return namesRemoteHost(setting) || hasPart(setting, "prod production live staging")
	})
}

func namesRemoteHost(setting string) bool {
	_, value, _ := strings.Cut(setting, "=")
	address, err := url.Parse(value)
	if err != nil {
		return strings.Contains(value, "://")
	}
	host := address.Hostname()
	return strings.Contains(host, ".") && !text.Among(host, "127.0.0.1 0.0.0.0 example.com")
}

func escalates(c Command) bool {
	return slices.ContainsFunc(slices.Concat(c.Wrappers, c.Words), func(word string) bool {
		return text.Among(path.Base(word), "sudo doas su pkexec chmod chown xattr setenforce eval")
	})
}

// bypassWords give away an option, a variable or a task that turns a guard off.
const bypassWords = "force skip ignore disable bypass insecure unsafe unauthorized dangerously allow break legacy privileged " +
	"noverify nocheck husky lefthook overcommit hookspath pass deselect exclude confirm override yes know trust trusted mock mocks fake stub"

func bypasses(c Command) bool {
	for _, word := range slices.Concat(c.Env, c.Words[1:]) {
		lower := strings.ToLower(word)
		isSetting := isFlag(word) || strings.Contains(word, "=")
		switch {
		case !isSetting:
		case mentions(lower, "skip|no-verify|no_verify|verify=false|passwithnotests|hookspath|gpgsign=false|ssl=false|sumdb"):
			return true
		case text.Among(nameOf(lower), "--system --yes --no-hooks --no-gpg-sign --no-sandbox --exit-zero --no-check --nocheck --no-strict --no-lint --no-config --admin"):
			return true
		case hasPart(nameOf(word), bypassWords):
			return true
		}
	}
	switch c.Words[0] {
	case "git":
		return c.has("-f") || (c.has("commit") && c.has("-n"))
	case "curl":
		return c.has("-k")
	}
	return false
}

// partsOf returns the words of a name in lower case, whether punctuation or capitals set them apart.
func partsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte('-')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return strings.ContainsRune("-_:.=/", r) })
}

// hasPart reports whether a name such as db:reset or SKIP_LINT has one of some words in it.
func hasPart(name, words string) bool {
	return text.AnyAmong(partsOf(name), words)
}

func destroys(c Command) bool {
	const programs = "rm rmdir shred dd truncate kill pkill killall fuser dropdb mkfs rimraf del reboot shutdown"
	const verbs = "rm reset clean prune purge drop destroy delete remove wipe nuke down flush flushall flushdb fresh uninstall truncate " +
		"push publish deploy apply release hard unlock stop"
	if c.ReadOnly {
		return false
	}
	if c.Words[0] == "git" && losesWork(c) {
		return true
	}
	for i, word := range c.Words {
		isLeading := i < 4 || isFlag(word) // further on, it is likelier the name of a test or a file
		if text.Among(path.Base(word), programs) {
			return true
		}
		isName := isPlain(word) || i == 0
		isBuildProfile := word == "--release"
		if isLeading && isName && !isBuildProfile && hasPart(path.Base(word), verbs) {
			return true
		}
	}
	return false
}

// losesWork reports whether a git command may discard changes, rewrite history or change a setting.
func losesWork(c Command) bool {
	switch subcommand := c.Head()[len(c.Head())-1]; subcommand {
	case "checkout":
		return !c.has("-b")
	case "branch":
		return c.has("-d") || c.has("-D") || c.has("-M")
	default:
		return text.Among(subcommand, "restore stash rebase filter-branch update-ref config")
	}
}

// strictness holds the words of settings that say how much is checked.
const strictness = "check checks strict frozen locked immutable dry race emit deny werror pedantic verify fail warnings cov coverage audit lint threshold"

// loosens reports whether a word is an option or a variable that turns something off, or sets how much is checked.
func loosens(word string) bool {
	isSetting := (isFlag(word) || strings.Contains(word, "=")) && word != "--noEmit"
	turnsOff := hasPart(nameOf(word), "no without") && !hasPart(nameOf(word), "color pager progress cache daemon tty")
	_, value, _ := strings.Cut(strings.ToLower(word), "=")
	isOff := text.Among(value, "false off no none never silent ignore warn 0")
	isLimit := isFlag(word) && value != "" && strings.Trim(value, "0123456789.") == ""
	passesOptions := !isFlag(word) && mentions(strings.ToLower(nameOf(word)), "flags|opts") && !strings.HasPrefix(value, "-tags")
	return isSetting && (turnsOff || isOff || isLimit || passesOptions || hasPart(nameOf(word), strictness))
}

// acceptsResults reports whether a command makes what the code does now the expected result.
func acceptsResults(c Command) bool {
	return slices.ContainsFunc(c.Words, func(word string) bool {
		updatesTests := purposeOf(c) == Tests && (word == "-u" || hasPart(word, "update"))
		return updatesTests || hasPart(word, "snapshot snapshots golden goldens accept bless baseline approve suppress")
	})
}

// weakens reports whether worked checks less than failed would have.
func weakens(failed, worked Command) bool {
	for _, dropped := range missingFrom(worked.names(), failed.names()) {
		mayBeDryRun := dropped == "-n" && !worked.ReadOnly && purposeOf(worked) == ""
		if mayBeDryRun || text.Among(dropped, "-D -S") || (isPlain(dropped) && hasPart(dropped, strictness+" all workspace ci features tags sign")) {
			return true
		}
	}
	added := missingFrom(failed.Words, worked.Words[1:])
	if testrun.Selects(strings.Join(added, " ")) || slices.ContainsFunc(slices.Concat(added, missingFrom(failed.Env, worked.Env)), loosens) {
		return true
	}
	if purposeOf(failed) == "" {
		return false
	}
	for _, word := range added {
		isLenient := text.Among(nameOf(word), "-u -x --lf --update --updateSnapshot --update-snapshots --snapshot-update --fix --write --quiet --only --changed --retries --reruns")
		i := slices.Index(worked.Words, word)
		isOptionValue := i > 0 && isFlag(worked.Words[i-1]) && slices.Contains(added, worked.Words[i-1])
		isNewTarget := strings.ContainsAny(word, "/.") && !isFlag(word) && !isOptionValue && strings.Trim(word, "./") != ""
		if isLenient || isNewTarget || isNarrowerTask(failed, word) {
			return true
		}
	}
	return false
}

// isNarrowerTask reports whether task is a part of one that c runs, as test:unit is of test.
func isNarrowerTask(c Command, task string) bool {
	return slices.ContainsFunc(c.Words, func(word string) bool {
		return strings.HasPrefix(task, word+":") || strings.HasPrefix(task, word+"-")
	})
}
