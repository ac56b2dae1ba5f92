// Package app is the capability registry. A capability is one operation,
// declared once with a typed input and output; the CLI, HTTP and MCP front ends
// offer whatever is declared here, and hold no code for any one of them.
package app

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"annals/internal/app/page"
)

// Capabilities returns every capability, in the order of the manual.
func Capabilities() []Capability {
	return slices.Concat(
		group("Memory", addCapability(), runCapability(), recallCapability(), briefCapability(), searchCapability(),
			listCapability(), showCapability(), occurredCapability(), amendCapability(), answerCapability(),
			linkCapability(), splitCapability(), retractCapability(), acceptCapability(), dismissCapability()),
		group("Rules and lessons", slices.Concat(scanCapabilities(), []Capability{distilCapability(), ruleProveCapability(), ruleRetireCapability()}, lessonCapabilities())...),
		group("Gate", taskAddCapability(), taskStartCapability(), taskPauseCapability(), taskAdoptCapability(), taskEvidenceCapability(), taskCancelCapability(),
			taskWaiveCapability(), finishCapability(), caughtCapability(), reportCapability()),
		group("Provenance", whyCapability(), blameCapability(), rejectedCapability(), filesCapability()),
		group("Sessions", sessionListCapability(), sessionShowCapability(), sessionFileCapability(), sessionForkCapability(),
			sessionRejectCapability(), sessionImportCapability(), sessionPushCapability(), sessionPullCapability(), sessionForgetCapability(), sessionPruneCapability()),
		group("Knowledge", slices.Concat([]Capability{ingestCapability(), viewCapability(), excerptsCapability(), extractNextCapability(), extractSubmitCapability()}, reviewCapabilities(),
			[]Capability{regressRunCapability(), regressPromoteCapability()})...),
		group("Set-up and care", initCapability(), uninstallCapability(), statusCapability(), saveCapability(), syncCapability(), verifyCapability(), doctorCapability(),
			restoreCapability(), packCapability(), importCapability(), exportCapability(), capabilitiesCapability(), versionCapability()),
	)
}

func group(name string, capabilities ...Capability) []Capability {
	for i := range capabilities {
		capabilities[i].Group = name
	}
	return capabilities
}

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
	invoke  func(context.Context, *Call, any) (Output, error)
}

// Output is an answer. Its JSON is what programs get on every transport, and Render is what people get.
type Output interface {
	Render(*page.Page)
}

// Verdict is an Output that decides the exit code, such as one whose answer is "no".
type Verdict interface {
	ExitCode() int
}

// define completes a capability with the function that carries it out.
//
// The fields of In are its parameters. The json tag names one, and makes it
// optional with omitempty or omitzero; the jsonschema tag describes it; the cli
// tag says how a command line gives it (see Param).
func define[In any, Out Output](c Capability, do func(context.Context, *Call, In) (Out, error)) Capability {
	c.In, c.Out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	c.invoke = func(ctx context.Context, call *Call, in any) (Output, error) { return do(ctx, call, *in.(*In)) }
	return c
}

// OfferedOn reports whether a transport offers the capability.
func (c Capability) OfferedOn(t Transport) bool { return c.Audience.includes(t) }

func (a Audience) includes(t Transport) bool {
	return t == CLI || a == Anyone || a == Person && t == HTTP
}

// Command returns the words that name the capability on a command line.
func (c Capability) Command() []string { return strings.Split(c.Name, ".") }

// Tool returns its name as an MCP tool.
func (c Capability) Tool() string { return strings.ReplaceAll(c.Name, ".", "_") }

// RoutePrefix begins the path of every capability over HTTP.
const RoutePrefix = "/api/v1/"

// Route returns the path that it is POSTed to.
func (c Capability) Route() string { return RoutePrefix + c.Name }
