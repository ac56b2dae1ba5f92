package cli

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"annals/internal/app"
)

// command returns the command for a capability.
func (p *program) command(c app.Capability) *cobra.Command {
	words, input := c.Command(), c.NewInput()
	params := slices.DeleteFunc(c.Params(), func(param app.Param) bool { return !param.OfferedOn(app.CLI) })
	cmd := &cobra.Command{
		Use:                   words[len(words)-1] + " " + c.Usage(),
		Short:                 c.Summary,
		Long:                  strings.TrimSpace(c.Summary + ".\n\n" + c.Details),
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := bindArguments(params, input, args); err != nil {
				return err
			}
			if err := p.readFiles(params, input); err != nil {
				p.report(app.Failed(err), p.stdout)
				return nil
			}
			// What a capability says beside a command's own output goes to standard error.
			w := p.stdout
			if c.Audience == app.Terminal {
				w = p.stderr
			}
			p.report(c.Invoke(cmd.Context(), p.caller(app.CLI), input), w)
			return nil
		},
	}
	if c.Example != "" {
		cmd.Example = "  " + strings.ReplaceAll(c.Example, "\n", "\n  ")
	}
	for _, param := range params {
		if param.Flag == "" {
			cmd.Long += fmt.Sprintf("\n\n%s: %s.", param.Placeholder, param.Help)
			cmd.Flags().SetInterspersed(!param.Repeats() || c.Audience != app.Terminal) // a command's flags are its own
			continue
		}
		flag := cmd.Flags().VarPF(flagValue{param, param.In(input)}, param.Flag, "", param.Help)
		if param.Type.Kind() == reflect.Bool {
			flag.NoOptDefVal = "true"
		}
	}
	if slices.ContainsFunc(params, func(param app.Param) bool { return param.File }) {
		cmd.Flags().StringVar(&p.encoding, "encoding", "", "the `NAME` of the file's encoding, such as windows-1251, if it is not Unicode")
	}
	return cmd
}

// bindArguments gives the positional parameters their values.
func bindArguments(params []app.Param, input any, args []string) error {
	for _, param := range params {
		if param.Flag != "" {
			continue
		}
		take := min(1, len(args))
		switch {
		case len(args) == 0 && param.Required:
			return fmt.Errorf("%s is missing: %s", param.Placeholder, param.Help)
		case param.Words && len(args) > 1:
			args = []string{strings.Join(args, " ")}
		case param.Repeats():
			take = len(args)
		}
		for _, arg := range args[:take] {
			if err := (flagValue{param, param.In(input)}).Set(arg); err != nil {
				return fmt.Errorf("%s: %w", param.Placeholder, err)
			}
		}
		args = args[take:]
	}
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q", unshield(args[0]))
	}
	return nil
}

// flagValue sets one field of an input from the command line.
type flagValue struct {
	param app.Param
	field reflect.Value
}

func (f flagValue) String() string { return "" }

// Type is what help shows after the flag's name.
func (f flagValue) Type() string {
	if f.field.Kind() == reflect.Bool {
		return "bool"
	}
	return f.param.Placeholder
}

func (f flagValue) Set(arg string) (err error) {
	arg = unshield(arg)
	if f.field.Kind() == reflect.Pointer {
		f.field.Set(reflect.New(f.field.Type().Elem()))
		f.field = f.field.Elem()
	}
	switch to := f.field.Addr().Interface().(type) {
	case *string:
		*to = arg
	case *[]string:
		*to = append(*to, arg)
	case *bool:
		if *to, err = strconv.ParseBool(arg); err != nil {
			return errors.New("it is true or false")
		}
	case *int:
		if *to, err = strconv.Atoi(arg); err != nil {
			return errors.New("it is a whole number")
		}
	case *float64:
		*to, err = strconv.ParseFloat(arg, 64)
		if err != nil || math.IsNaN(*to) {
			return errors.New("it is a number")
		}
	case *map[string]string:
		name, value, ok := strings.Cut(arg, "=")
		if _, repeated := (*to)[name]; !ok || repeated {
			return errors.New("it is NAME=VALUE, with each name once")
		}
		if *to == nil {
			*to = map[string]string{}
		}
		(*to)[name] = value
	default:
		return fmt.Errorf("a %v cannot be given on a command line", f.field.Type())
	}
	return nil
}

// shield is put before an argument that begins with a dash and is plainly text,
// such as "--- FAIL: TestX" or "-race", so that it is not taken for a flag. No real argument can hold it.
const shield = "\x00"

func shieldText(args []string) []string {
	shielded := slices.Clone(args)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		long, isFlag := strings.CutPrefix(name, "--")
		switch {
		case arg == "--":
			return shielded
		case !strings.HasPrefix(arg, "-") || len(arg) <= len("-h") || strings.HasPrefix(arg, "-C"):
		case !isFlag || strings.HasPrefix(long, "-") || strings.Trim(long, "abcdefghijklmnopqrstuvwxyz-") != "" || strings.ContainsAny(long, " \n"):
			shielded[i] = shield + arg
		}
	}
	return shielded
}

func unshield(arg string) string { return strings.ReplaceAll(arg, shield, "") }
