// Package app says what a capability is, and who may call it. A capability is one operation,
// declared once with a typed input and output; the CLI, HTTP and MCP front ends offer whatever
// is declared, and hold no code for any one of them. A package for each noun, below this one,
// holds inputs, outputs and their rendering, and package registry lists them all.
package app

import (
	"context"
	"reflect"
	"strings"

	"annals/internal/app/page"
)

// Transport is a way of calling capabilities.
type Transport string

// The transports.
const (
	CLI  Transport = "cli"
	HTTP Transport = "http"
	MCP  Transport = "mcp"
)

// Audience says who may call a capability.
type Audience string

// The audiences.
const (
	Anyone   Audience = ""
	Person   Audience = "person"   // never offered over MCP
	Terminal Audience = "terminal" // offered on the CLI alone
)

// Capability is one operation.
type Capability struct {
	// Name is dotted: "task.start" is `annals task start`, the tool task_start and POST /api/v1/task.start.
	Name    string
	Group   string
	Summary string // one line
	Details string // more, for --help and the reference
	Example string

	Writes   bool
	Audience Audience
	// Everyday puts it among the few tools that `annals mcp` lists by default.
	Everyday bool
	// RunsStored says that it runs a command kept in the ledger or the config,
	// which a server does only if it was started with leave to.
	RunsStored bool
	// OnHub says that it only reads and needs no work tree, so a hub offers it for the whole fleet.
	OnHub bool

	In, Out reflect.Type
	invoke  func(context.Context, *Env, any) (Output, error)
}

// Output is an answer. Its JSON is what programs get on every transport, and Render is what people get.
type Output interface {
	Render(*page.Page)
}

// Verdict is an Output that decides the exit code, such as one whose answer is "no".
type Verdict interface {
	ExitCode() int
}

// Define completes a capability with the function that carries it out.
//
// The fields of In are its parameters. The json tag names one, and makes it
// optional with omitempty or omitzero; the jsonschema tag describes it; the cli
// tag says how a command line gives it (see Param).
func Define[In any, Out Output](c Capability, do func(context.Context, *Env, In) (Out, error)) Capability {
	c.In, c.Out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	c.invoke = func(ctx context.Context, env *Env, in any) (Output, error) { return do(ctx, env, *in.(*In)) }
	return c
}

// OfferedOn reports whether a transport offers the capability.
func (c Capability) OfferedOn(t Transport) bool { return c.Audience.includes(t) }

func (a Audience) includes(t Transport) bool {
	switch t {
	case CLI:
		return true
	case HTTP:
		return a == Anyone || a == Person
	default:
		return a == Anyone
	}
}

// Command returns the words that name the capability on a command line.
func (c Capability) Command() []string { return strings.Split(c.Name, ".") }

// Tool returns its name as an MCP tool.
func (c Capability) Tool() string { return strings.ReplaceAll(c.Name, ".", "_") }

// RoutePrefix begins the path of every capability over HTTP.
const RoutePrefix = "/api/v1/"

// Route returns the path that it is POSTed to.
func (c Capability) Route() string { return RoutePrefix + c.Name }
