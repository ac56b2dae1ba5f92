package store_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/testenv"
	"annals/internal/workspace"
)

func formatPage() string {
	return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(testenv.Module(), "docs", "format.md")))), "\r\n", "\n")
}

func TestFormatPageShowsARealEvent(t *testing.T) {
	e, err := event.Parse([]byte(regexp.MustCompile(`(?m)^\{"id":.*$`).FindString(formatPage())))
	check(t, err)
	h := catalog.Fold(e.Item, []item.Stored{{Event: e, Place: item.Saved}})
	if !h.Found || h.Unread != nil {
		t.Fatalf("found %v, unread %v", h.Found, h.Unread)
	}
	added := h.Steps[0].Body.(*record.Added)
	check(t, added.Check())
	if digest := record.Digest(added.Content); string(e.Item) != digest || e.Key != digest {
		t.Errorf("its item and key should be %s", digest)
	}
}

// jsonNames returns the name of every field in the JSON of a type, at any depth.
func jsonNames(typ reflect.Type) (names []string) {
	switch typ.Kind() {
	case reflect.Pointer, reflect.Slice:
		return jsonNames(typ.Elem())
	case reflect.Struct:
		for field := range typ.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				names = append(names, name)
			}
			if field.IsExported() {
				names = append(names, jsonNames(field.Type)...)
			}
		}
	}
	return names
}

func TestFormatPageNamesEveryOperationAndField(t *testing.T) {
	page, names := formatPage(), jsonNames(reflect.TypeFor[event.Head]())
	for _, name := range workspace.Catalog().Ops() {
		op, _ := workspace.Catalog().Op(name)
		names = append(names, jsonNames(reflect.TypeOf(op.New()))...)
		if !strings.Contains(page, "| `"+string(name)+"` | "+map[item.Role]string{item.Creates: "creates", item.Changes: "changes", item.Sights: "sights"}[op.Role]) {
			t.Errorf("docs/format.md has no row for %s with its role", name)
		}
	}
	for _, typ := range record.Types() {
		names = append(append(names, typ), record.Required(typ)...)
	}
	for _, name := range names {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/format.md does not name %s", name)
		}
	}
}
