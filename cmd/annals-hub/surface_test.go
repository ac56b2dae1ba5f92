package main

import (
	"reflect"
	"strings"
	"testing"

	"annals/internal/app/registry"
	"annals/internal/hub"
	"annals/internal/testenv/surface"
)

func TestSurface(t *testing.T) {
	s := surface.Of("annals-hub")
	s.AddCommands(rootCommand(), nil)
	s.AddVariables(t, "cmd/annals-hub")

	const server = "internal/hubserver"
	spell := strings.NewReplacer(`"+hub.EventsRoute`, hub.EventsRoute, `"+hub.JobsRoute`, hub.JobsRoute)
	for _, pattern := range surface.InSource(t, `"((?:GET|POST|PUT|DELETE) (?:/[a-z][^"]*|"\+hub\.\w+))`, server) {
		if pattern = spell.Replace(pattern); strings.Contains(pattern, "+") {
			t.Fatalf("add the constant in %s to those that this test spells out", pattern)
		}
		s.Add("route", pattern)
	}
	for _, c := range registry.All() {
		if c.OnHub { // its input and answer are among the lines of annals
			s.Add("route POST", c.Route())
		}
	}
	for _, name := range surface.InSource(t, `(?i)query(?:\(\))?\.Get\("(\w+)"\)`, server) {
		s.Add("query", name)
	}
	for _, name := range surface.InSource(t, `"(Annals-[A-Z][\w-]*)"`, "internal/hub") {
		s.Add("header", name)
	}
	s.AddAnswer("events", reflect.TypeFor[hub.Receipt](), nil)
	s.AddRequest("route POST "+hub.JobsRoute, "jobs", reflect.TypeFor[hub.JobsRequest]())
	s.AddAnswer("jobs", reflect.TypeFor[hub.JobsReport](), nil)
	s.Check(t)
}
