package git

import (
	"bufio"
	"strings"
	"testing"
)

// FuzzLog checks that no message or path makes one commit read as another, or as two.
func FuzzLog(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add("Mend the refund\n\nIt lost a cent.", "pay.go")
	f.Add("\x01"+id+" 1\nSomeone\n:100644 100644 a b R", "\x01"+id+" 1")
	f.Fuzz(func(t *testing.T, message, path string) {
		if strings.Contains(message+path, "\x00") {
			t.Skip("git holds no such text")
		}
		printed := "\x01" + id + " 1700000000 " + id + "\nAuthor\n" + message + "\x00\x00\n:100644 100644 1 2 M\x00" + path + "\x00"
		n := 0
		err := readLog(bufio.NewReader(strings.NewReader(printed+printed)), func(c Commit) error {
			if n++; c.ID != id || c.Author != "Author" || len(c.Files) != 1 || c.Files[0].Path != path {
				t.Errorf("read %+v", c)
			}
			return nil
		})
		if err != nil || n != 2 {
			t.Errorf("read %d commits, error %v", n, err)
		}
	})
}
