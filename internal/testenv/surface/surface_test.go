package surface

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestOnlyWhatBreaksACallerIsBroken(t *testing.T) {
	listed := []string{
		"other command gone",
		"p command add",
		"p flag add --note string optional",
		"p flag add --title string required",
		"p output add .id string always",
		"p output add .note string sometimes",
	}
	type answer struct {
		ID   string `json:"id"`
		Note string `json:"note,omitempty"`
	}
	type fuller struct {
		ID   string `json:"id"`
		Note string `json:"note"`
	}
	type poorer struct {
		ID string `json:"id,omitempty"`
	}
	for name, c := range map[string]struct {
		required      []string
		change        func(root, add *cobra.Command)
		answer        any
		broken, added int
	}{
		"the same":                {required: []string{"title"}, answer: answer{}},
		"asks less, gives more":   {answer: fuller{}, added: 2},
		"gives less":              {required: []string{"title"}, answer: poorer{}, broken: 2, added: 1},
		"a flag becomes required": {required: []string{"title", "note"}, answer: answer{}, broken: 2},
		"a new required flag": {required: []string{"title", "why"}, answer: answer{}, broken: 1,
			change: func(_, add *cobra.Command) { add.Flags().String("why", "", "") }},
		"a new command with one": {required: []string{"title"}, answer: answer{}, added: 2, change: func(root, _ *cobra.Command) {
			link := &cobra.Command{Use: "link"}
			link.Flags().Int("to", 0, "")
			_ = link.MarkFlagRequired("to")
			root.AddCommand(link)
		}},
		"a command is renamed": {answer: answer{}, broken: 3, added: 3, change: func(_, add *cobra.Command) { add.Use = "new" }},
	} {
		root, add := &cobra.Command{Use: "p", CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true}}, &cobra.Command{Use: "add"}
		add.Flags().String("title", "", "")
		add.Flags().String("note", "", "")
		if root.AddCommand(add); c.change != nil {
			c.change(root, add)
		}
		for _, flag := range c.required {
			_ = add.MarkFlagRequired(flag)
		}
		s := Of("p")
		s.AddCommands(root, nil)
		s.AddAnswer("add", reflect.TypeOf(c.answer), nil)
		if broken, added := s.Compare(listed); len(broken) != c.broken || len(added) != c.added {
			t.Errorf("%s: broken %q, added %q", name, broken, added)
		}
	}
}

func TestFieldsAreThoseOfTheJSON(t *testing.T) {
	type Shared struct{ ID string }
	type Left struct{ Clash, Hidden, Own int }
	type Right struct{ Clash int }
	type tree struct {
		Shared
		*Left
		Right
		Hidden   bool
		At       time.Time                      `json:"at,omitzero"`
		Children []tree                         `json:"children"`
		Scores   map[string]struct{ N float64 } `json:"scores"`
		Skipped  string                         `json:"-"`
	}
	s := Of("p")
	s.AddAnswer("x", reflect.TypeFor[tree](), Shapes{reflect.TypeFor[Shared](): "shared"})
	want := []string{
		"p output x . shared always",
		"p output x .Hidden boolean always",
		"p output x .Own integer sometimes",
		"p output x .at string sometimes",
		"p output x .children object[] always",
		"p output x .scores object{} always",
		"p output x .scores.*.N number always",
	}
	if _, got := s.Compare(nil); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
