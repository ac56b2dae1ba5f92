package exchange

import (
	"bytes"
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	const header = "type,title,paths\n"
	long := strings.Repeat("x", maxRowBytes)
	for _, c := range []struct {
		name, text   string
		rows, faults int
		last         string
	}{
		{"as many rows as fit", header + strings.Repeat("a,b,\n", maxRows), maxRows, 0, ""},
		{"more rows", header + strings.Repeat("a,b,\n", maxRows+9), maxRows, 1, "split it before this line"},
		{"too many values", strings.Repeat(`{"paths":[`+strings.Repeat("1,", maxValues/2)+"1]}\n", 3), 1, 1, "split it before this line"},
		{"as many faults as are named", header + strings.Repeat("a\n", maxFaults), 0, maxFaults, "add the missing cells"},
		{"more faults", "[{}" + strings.Repeat(",1", 5*maxFaults) + "]", 1, maxFaults + 1, "reading stopped here"},
		{"a wide row", header + strings.Repeat(",", 1<<20) + "\na,b,\n", 1, 1, "over 16384 cells"},
		{"a long row", header + "a,b," + long + "\na,b,\n", 1, 1, "over 8 MB"},
		{"a long object", `{"title":"` + long + "\"}\n{}", 1, 1, "over 8 MB"},
		{"deep nesting", `{"title":` + strings.Repeat("[", 1<<20), 0, 1, "max depth"},
		{"one key again and again", "{" + strings.Repeat(`"status":null,`, 100_000) + `"fields":{},"place":""}`, 1, 0, ""},
	} {
		b, err := read([]byte(c.text), "")
		if err != nil || len(b.Rows) != c.rows || len(b.Faults) != c.faults {
			t.Errorf("%s: %d rows and %d faults, error %v", c.name, len(b.Rows), len(b.Faults), err)
		} else if c.faults > 0 && !strings.Contains(b.Faults[c.faults-1].Message, c.last) {
			t.Errorf("%s: the last fault is %+v", c.name, b.Faults[c.faults-1])
		}
	}
}

func TestOnlyUTF8MayBeVeryLarge(t *testing.T) {
	data := bytes.Repeat([]byte("x"), maxRecoded+1)
	if err := CheckSize(data); err != nil {
		t.Error(err)
	}
	if data[0] = 0x80; CheckSize(data) == nil || CheckSize(data[:maxRecoded]) != nil {
		t.Error("Windows-1252 is not refused at its limit")
	}
}
