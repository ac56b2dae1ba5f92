package scan

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/ledger"
	"annals/internal/text"
)

// entries is stored as one text, since every scan loads it whole and JSON's
// objects would cost several times more than the rest of a second run.
type entries []entry

// The separators are printable, so that JSON needs no escape for them.
const (
	endOfEntry = ";"
	endOfField = "|"
	endOfValue = ","
	fields     = 11
)

// MarshalText gives what UnmarshalText reads.
func (all entries) MarshalText() ([]byte, error) {
	var out bytes.Buffer
	escape := strings.NewReplacer("%", "%0", endOfEntry, "%1", endOfField, "%2", endOfValue, "%3")
	for _, e := range all {
		out.WriteString(e.commit)
		if e.detail != nil {
			for _, field := range [fields - 1][]string{
				{string(e.id)}, {string(e.kind)}, {strconv.FormatInt(e.time, 10)}, {e.subject}, {e.undone},
				e.paths, e.churned, e.reverted, e.cites, e.carries,
			} {
				out.WriteString(endOfField)
				for i, value := range field {
					if i > 0 {
						out.WriteString(endOfValue)
					}
					out.WriteString(escape.Replace(value))
				}
			}
		}
		out.WriteString(endOfEntry)
	}
	return out.Bytes(), nil
}

// UnmarshalText reads what MarshalText gave.
func (all *entries) UnmarshalText(data []byte) error {
	unescape := strings.NewReplacer("%0", "%", "%1", endOfEntry, "%2", endOfField, "%3", endOfValue)
	one := func(s string) string {
		if strings.Contains(s, "%") {
			return unescape.Replace(s)
		}
		return s
	}
	list := func(s string) (values []string) {
		if s != "" {
			values = strings.Split(s, endOfValue)
		}
		for i, v := range values {
			values[i] = one(v)
		}
		return values
	}
	*all = make(entries, 0, bytes.Count(data, []byte(endOfEntry)))
	f := make([]string, 0, fields)
	for line := range strings.SplitSeq(string(data), endOfEntry) {
		if !strings.Contains(line, endOfField) {
			if line != "" {
				*all = append(*all, entry{commit: line})
			}
			continue
		}
		f = slices.AppendSeq(f[:0], strings.SplitSeq(line, endOfField))
		if len(f) != fields {
			return errors.New("a commit has the wrong number of fields")
		}
		seconds, err := strconv.ParseInt(f[3], 10, 64)
		if err != nil {
			return err
		}
		*all = append(*all, entry{f[0], &detail{
			id: event.ItemID(f[1]), kind: Kind(f[2]), time: seconds, subject: one(f[4]), undone: one(f[5]),
			paths: list(f[6]), churned: list(f[7]), reverted: list(f[8]), cites: list(f[9]), carries: list(f[10]),
		}})
	}
	return nil
}

// without returns a copy that lacks the given commits.
func (all entries) without(commits []string) entries {
	lost := make(map[string]bool, len(commits))
	for _, id := range commits {
		lost[short(id)] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return lost[short(e.commit)] })
}

// thin drops the detail of commits that show nothing, but for the latest, which later churn may build on.
func (all entries) thin() {
	const latest = 1000
	for i, e := range all[:max(len(all)-latest, 0)] {
		if e.detail != nil && e.kind == "" && len(e.churned)+len(e.carries) == 0 {
			all[i] = entry{commit: short(e.commit)}
		}
	}
}

// reportsIn returns the short ids of the events that report a failure in some
// segments. It reads the work tree, since a partial clone would fetch a blob;
// a segment that has been packed since is passed over.
func reportsIn(repo git.Repo, segments []string) (ids []string) {
	for _, name := range segments {
		file := filepath.Join(repo.Root, filepath.FromSlash(name))
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > ledger.MaxSegmentBytes {
			continue
		}
		data, _ := os.ReadFile(file) // the ledger's own reader reports damage
		for line := range bytes.Lines(data) {
			if !bytes.Contains(line, []byte(`"failure.`)) {
				continue
			}
			e, err := event.Parse(bytes.TrimSpace(line))
			if err != nil {
				continue
			}
			if e.Op == failure.OpAdded || e.Op == failure.OpSeen {
				ids = append(ids, short(string(e.ID)))
				if len(ids) > maxCarried {
					return nil
				}
			}
		}
	}
	return ids
}

// hexWords returns the words of s that could be the id of a commit or an item.
func hexWords(s string) (words []string) {
	const shortest = 7
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !text.IsASCIIAlphanumeric(r) }) {
		if len(word) >= shortest && strings.Trim(word, "0123456789abcdef") == "" {
			words = append(words, strings.Clone(word))
		}
	}
	return words
}
